package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.key.KeyLayout;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.LayoutKey;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.SpillKey;
import dev.spillway.rig.TaskLog;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code spillway.key.layout}. */
class LayoutTest {
  private static final String LAYOUT = "spillway.key.layout";
  private static final Feed NAMES = Feed.of(50_000, 2, Awkward::nameAndTime);
  private static final Feed ANN_TWICE =
      Feed.ofKeys(new NameAndTime("ann", 1), new NameAndTime("ann", 2));

  @Test
  void randomLayoutsAgreeWithJava() throws Exception {
    Random random = new Random(6);
    for (String type : LayoutKey.TYPES.keySet()) {
      for (String direction : Arrays.asList("", ":desc", ":skip")) {
        String layout = LayoutKey.drawLayout(random, type + direction);
        LayoutKey.use(layout);
        JobConf job =
            Outcome.job(
                LayoutKey.class, 1, LAYOUT, layout, MRJobConfig.MAP_SORT_SPILL_PERCENT, "0.05");
        assertEquals(
            0, Agreement.withModel(job, Feed.of(3000, 1, LayoutKey::new)).javaOrderTasks, layout);
      }
    }
  }

  @Test
  void agreesWithStockHoweverItIsTyped() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 2, LAYOUT, " Text ,\n LONG : Desc ");
    assertEquals(0, Agreement.withStock(job, NAMES).javaOrderTasks);
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    assertEquals(0, Agreement.withStock(job, NAMES).javaOrderTasks);
  }

  /** Returns the warning. */
  private static String assertGoesOnInJava(JobConf job, Feed feed, String... parts)
      throws Exception {
    try (TaskLog log = new TaskLog()) {
      assertEquals(1, Agreement.withModel(job, feed).javaOrderTasks);
      String warning =
          log.toString().substring(log.toString().indexOf("WARN - " + LAYOUT)).split("\n")[0];
      assertContains(warning, parts);
      return warning;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"text,long", "text", "text,long,int"})
  void aWrongLayoutShowsBothKeys(String layout) throws Exception {
    assertGoesOnInJava(
        Outcome.job(NameAndTime.class, 1, LAYOUT, layout), ANN_TWICE, "ann@1", "ann@2");
  }

  @Test
  void aCombinerNeverSeesAWrongLayout() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    job.set(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS, Comparators.ByName.class.getName());
    Outcome ours = Outcome.ofSpillway(job, ANN_TWICE);
    assertEquals(1, ours.javaOrderTasks);
    Agreement.assertSameRows(Outcome.ofStock(job, ANN_TWICE).rows, ours.rows);
  }

  @Test
  void oneWrongPairAmongManySpillsIsFound() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    Feed distinct = Feed.of(80_000, 1, random -> new NameAndTime("" + random.nextLong(), 0));
    Feed feed =
        Feed.ofKeys(new NameAndTime("5", 1))
            .then(distinct)
            .then(Feed.ofKeys(new NameAndTime("5", 2)));
    assertGoesOnInJava(job, feed, "5@1", "5@2");
  }

  @Test
  void anEncryptingJobShowsNoKey() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    SpillKey.install(job, 128);
    String warning = assertGoesOnInJava(job, ANN_TWICE, "hidden");
    assertFalse(warning.contains("ann") || warning.contains("616e6e"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lnog",
        "long:down",
        "fixed(0)",
        "fixed(99999999999)",
        "",
        "int:if",
        "int:utf16",
        "int:0",
        "part",
        "text:length",
        "int:end:desc",
        "int:length:end",
        "int:desc:skip"
      })
  void aTypoFailsInitAndDoesNotFallBack(String field) throws Exception {
    JobConf job =
        Outcome.job(NameAndTime.class, 1, LAYOUT, "text," + field, "spillway.fallback", "true");
    try (MapTaskRig rig = new MapTaskRig(job)) {
      assertFailsWith(
          () -> rig.open(MapTaskRig.SPILLWAY),
          LAYOUT,
          "field 2 is \"" + field + "\"",
          "vlong, text");
    }
  }

  @Test
  void fuzzedLayoutsParseOrAreRefused() {
    Random random = new Random(7);
    int parsed = 0;
    for (int round = 0; round < 30_000; round++) {
      StringBuilder layout = new StringBuilder("text");
      for (int token = random.nextInt(6); token > 0; token--) {
        layout.append(
            Awkward.pick(
                random,
                ",int",
                ",fixed(",
                "4",
                "2147483648",
                ")",
                ":desc",
                ":2",
                ",boolean",
                ":if",
                ":",
                ",",
                " ",
                "%s",
                "\0",
                "\u0130"));
      }
      try {
        parsed += KeyLayout.parse(layout.toString()).description().length > 0 ? 1 : 0;
      } catch (IOException refusal) {
        assertContains(refusal.getMessage(), LAYOUT);
      }
    }
    assertTrue(parsed > 1000 && parsed < 29_000);
  }
}
