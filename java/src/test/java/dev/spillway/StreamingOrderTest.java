package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.Row;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.util.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The native order for {@code KeyFieldBasedComparator}, against the class itself. */
class StreamingOrderTest {
  private static JobConf job(Class<?> comparator, String options, String separator) {
    return Outcome.job(
        Text.class,
        2,
        MRJobConfig.KEY_COMPARATOR,
        comparator.getName(),
        KeyFieldBasedComparator.COMPARATOR_OPTIONS,
        options,
        MRJobConfig.MAP_OUTPUT_KEY_FIELD_SEPARATOR,
        separator);
  }

  private static JobConf job(String options) {
    return job(KeyFieldBasedComparator.class, options, "\t");
  }

  private static String number(Random random) {
    return Awkward.pick(random, "", "-")
        + random.nextInt(Awkward.pick(random, 3, 1200))
        + Awkward.pick(random, "", "", ".0", ".5", ".50", ".05");
  }

  private static Feed plainKeys(int records, String separator) {
    return Feed.of(
        records,
        2,
        random ->
            new Text(
                String.join(
                    separator, "id" + Awkward.string(random), number(random), number(random))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-r",
        "-k2,2nr",
        "-k1,1 -k2,2nr",
        "-k3n -k1.2,1.2r",
        "-n -k 2,2 -k3,3r",
        "-k2",
        "-k1.2,2"
      })
  void plainKeysStayNative(String options) throws Exception {
    assertEquals(0, Agreement.withStock(job(options), plainKeys(25_000, "\t")).javaOrderTasks);
  }

  @Test
  void oldApiAndAnotherSeparator() throws Exception {
    JobConf job =
        job(org.apache.hadoop.mapred.lib.KeyFieldBasedComparator.class, "-k2,2n -k1,1r", "|");
    assertEquals(0, Agreement.withStock(job, plainKeys(25_000, "|")).javaOrderTasks);
  }

  @Test
  void anOddKeyAfterSeveralSpillsHandsOverToJava() throws Exception {
    Feed odd = Feed.ofKeys(new Text("id\t+7\t1"), new Text("id\t1e5\t1"));
    Feed feed =
        plainKeys(60_000, "\t")
            .then(Feed.ofKeys(new Text("id\t12.\t1")))
            .then(plainKeys(20_000, "\t"));
    assertEquals(1, Agreement.withStock(job("-k2,2nr"), feed).javaOrderTasks);
    assertEquals(1, Outcome.ofSpillway(job("-k2,2nr"), odd).javaOrderTasks);
  }

  @Test
  void keysWithoutATotalOrderAllArrive() throws Exception {
    Feed feed =
        Feed.of(
            60_000,
            2,
            random ->
                new Text(
                    random.nextInt(9999) + Awkward.pick(random, "\t01", "\t1", "\t1.0", "", "\t")));
    Outcome outcome = Outcome.ofSpillway(job("-k2,2n"), feed);
    assertEquals(1, outcome.javaOrderTasks);
    Agreement.assertSameRecords(Row.collect(job("-k2,2n"), feed), outcome.rows);
  }

  private static String randomOptions(Random random) {
    StringBuilder options =
        new StringBuilder(Awkward.pick(random, "", "", "", "-r ", "-n ", "-nr ", "-rn ", "x "));
    for (int part = random.nextInt(2); part >= 0; part--) {
      options
          .append(Awkward.pick(random, "-k", "-k", "-k "))
          .append(Awkward.pick(random, "1", "2", "2", "3", "0"));
      options
          .append(Awkward.pick(random, "", "", "", ".1", ".2", ".0"))
          .append(Awkward.pick(random, "", "", "n", "r"));
      options.append(
          Awkward.pick(random, "", ",1", ",2", ",2", ",3", ",0", ",2.1", ",3.2", ",2.0", ",9"));
      options.append(Awkward.pick(random, " ", " ", "n ", "r ", "nr ", "x "));
    }
    return options.toString();
  }

  /** Wherever a task stays native, the comparator must agree on every pair. */
  @Test
  void fuzzedOptionsAndKeys() throws Exception {
    Random random = new Random(9);
    int stayedNative = 0;
    for (int round = 0; round < 600; round++) {
      String separator = Awkward.pick(random, "\t", "\t", ".", "::", "\u00e9");
      String options = randomOptions(random);
      JobConf job = job(KeyFieldBasedComparator.class, options, separator);
      Supplier<String> field =
          () ->
              random.nextInt(25) > 0
                  ? number(random)
                  : Awkward.pick(random, "", "-", "00", ".5", "x", ":");
      Object[] keys =
          Stream.generate(
                  () -> new Text(String.join(separator, field.get(), field.get(), field.get())))
              .limit(8)
              .toArray();
      Comparator<Row> order;
      Outcome outcome;
      try {
        order = Row.orderOf(job);
        outcome = Outcome.ofSpillway(job, Feed.ofKeys(keys));
      } catch (IllegalArgumentException
          | NoSuchElementException
          | IndexOutOfBoundsException comparatorsOwn) {
        assertContains(StringUtils.stringifyException(comparatorsOwn), "lib.partition.KeyField");
        continue;
      }
      if (outcome.javaOrderTasks == 0) {
        stayedNative++;
        assertEveryPairAgrees(outcome.rows, order, options + Arrays.toString(keys));
      }
    }
    assertTrue(stayedNative > 60, "native: " + stayedNative);
  }

  private static void assertEveryPairAgrees(List<Row> rows, Comparator<Row> order, String job) {
    for (int later = 1; later < rows.size(); later++) {
      for (Row earlier : rows.subList(0, later)) {
        int sign = Integer.signum(order.compare(earlier, rows.get(later)));
        assertEquals(-sign, Integer.signum(order.compare(rows.get(later), earlier)), job);
        assertTrue(sign < 0 || sign == 0 && earlier.value[3] < rows.get(later).value[3], job);
      }
    }
  }
}
