package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import java.io.IOException;
import java.util.BitSet;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings as people type them, right and wrong, and the limits. */
class SettingsTest {
  private static final Feed WORDS = Feed.of(60_000, 2, Awkward::text);

  @ParameterizedTest
  @CsvSource({
    "mapreduce.task.io.sort.mb, 2048, from 1 to 2047",
    "mapreduce.task.io.sort.mb, 0, from 1 to 2047",
    "mapreduce.task.io.sort.mb, 100m, a whole number",
    "spillway.buffer.mb, -1, from 1 to 2047",
    "mapreduce.job.reduces, 16777217, from 1 to 16777216",
    "mapreduce.map.sort.spill.percent, 80, at most 1",
    "mapreduce.map.sort.spill.percent, most, at most 1",
    "mapreduce.task.io.sort.factor, ten, a whole number",
    "mapreduce.task.spill.files.count.limit, -2, from -1",
    "spillway.fallback, nope, true or false",
    "spillway.counters, 0, true or false",
    "zlib.compress.level, 11, BEST_SPEED"
  })
  void aMistakeFailsInitAndNamesTheSetting(String name, String value, String advice)
      throws Exception {
    JobConf job = Outcome.job(Text.class, 2, "spillway.fallback", "true", name, value);
    job.setCompressMapOutput(true);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      assertFailsWith(() -> rig.open(MapTaskRig.SPILLWAY), name, value, advice);
    }
  }

  @Test
  void spacesAndLetterCaseDoNotMatter() throws Exception {
    JobConf job =
        Outcome.job(
            Text.class,
            2,
            "mapreduce.task.io.sort.mb",
            " 100 ",
            "spillway.buffer.mb",
            "\n  1\n",
            "spillway.fallback",
            " False ",
            "mapreduce.map.sort.spill.percent",
            " 0.5 ",
            "mapreduce.map.output.compress",
            " TRUE ",
            "zlib.compress.level",
            " best_speed ");
    TaskPlan plan = new TaskPlan(job, null);
    assertEquals(1, plan.memory.bufferMb);
    assertEquals(1, plan.codec.level);
    assertEquals(0.5f, plan.settings.spillShare);
    assertFalse(plan.settings.mayFallBack);
  }

  @Test
  void aClassWithoutASerializationIsNamed() {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(BitSet.class);
    assertFailsWith(() -> Outcome.ofSpillway(job, WORDS), "java.util.BitSet", "io.serializations");
  }

  @Test
  void theLimitOnSpillsIsHonoured() {
    JobConf job = Outcome.job(Text.class, 2, "mapreduce.task.spill.files.count.limit", "1");
    assertFailsWith(() -> Outcome.ofSpillway(job, WORDS), "Too many spill files");
  }

  @Test
  void aSmallerBufferDoesNotBreakALimitThatStockKeeps() throws Exception {
    JobConf job = Outcome.job(Text.class, 2, "mapreduce.task.spill.files.count.limit", "1");
    job.setInt(MRJobConfig.IO_SORT_MB, 20);
    job.setInt("spillway.buffer.mb", 1);
    Agreement.withStock(job, Feed.of(200_000, 2, random -> new Text("" + random.nextLong())));
  }

  @Test
  void ourCountersCanBeSwitchedOff() throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(Outcome.job(NameAndTime.class, 1, "spillway.counters", "false"))) {
      rig.run(MapTaskRig.SPILLWAY, Feed.of(10, 1, Awkward::nameAndTime));
      assertEquals(10, new Outcome(rig).rows.size());
      assertEquals(
          0, rig.spillwayCounter("NATIVE_TASKS") + rig.spillwayCounter("JAVA_ORDER_TASKS"));
    }
  }

  private static TaskPlan onYarn(String... settings) throws IOException {
    JobConf job = Outcome.job(Text.class, 1, settings);
    job.set(MRConfig.FRAMEWORK_NAME, "yarn");
    job.setInt(MRJobConfig.IO_SORT_MB, 400);
    return new TaskPlan(job, Container.planned(job));
  }

  @Test
  void theContainerCapsTheBuffer() throws Exception {
    TaskPlan usual = onYarn();
    usual.requireNative();
    assertContains(usual.toString(), "a container of 1024 MB, less 820 MB of heap");
    assertTrue(usual.memory.bufferMb < 1024 - 820);
    assertEquals(
        400,
        onYarn(MRJobConfig.MAP_MEMORY_MB, "4096", MRJobConfig.MAP_JAVA_OPTS, "-Xmx4g -Xmx2G")
            .memory
            .bufferMb);
    assertEquals(300, onYarn("spillway.buffer.mb", "300").memory.bufferMb);
    assertContains(onYarn("mapreduce.task.uberized", "true").toString(), "1536 MB, less 1024 MB");
  }

  @Test
  void aFullContainerIsAReasonToFallBack() throws Exception {
    TaskPlan full =
        onYarn(MRJobConfig.MAP_MEMORY_MB, "1024", MRJobConfig.MAP_JAVA_OPTS, "-Xmx1000m");
    assertContains(
        assertThrows(CannotRunNatively.class, full::requireNative).getMessage(),
        "1000 MB of heap",
        "spillway.buffer.mb");
  }
}
