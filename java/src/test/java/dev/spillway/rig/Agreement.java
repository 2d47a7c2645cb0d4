package dev.spillway.rig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Holds Spillway's output to a stably sorted list, and to stock's. */
public final class Agreement {
  private Agreement() {}

  public static Outcome withModel(JobConf job, Feed feed) throws Exception {
    Outcome ours = Outcome.ofSpillway(job, feed);
    List<Row> model = Row.collect(job, feed);
    model.sort(Row.orderOf(job));
    assertEquals(model.size(), ours.counter(TaskCounter.MAP_OUTPUT_RECORDS));
    assertEquals(
        model.stream().mapToLong(row -> row.key.length + row.value.length).sum(),
        ours.counter(TaskCounter.MAP_OUTPUT_BYTES));
    assertEquals(ours.outputSize, ours.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES));
    if (combines(job)) {
      assertSameSums(job, model, ours.rows);
    } else {
      assertSameRows(model, ours.rows);
    }
    return ours;
  }

  /** Checks the model too. A combiner must be one that sums. */
  public static Outcome withStock(JobConf job, Feed feed) throws Exception {
    Outcome ours = withModel(job, feed);
    // Under -Xcheck:jni, each of stock's writes to a native codec would copy its whole buffer.
    JobConf uncompressed = new JobConf(job);
    uncompressed.setCompressMapOutput(false);
    Outcome stock = Outcome.ofStock(uncompressed, feed);
    if (combines(job)) {
      assertSameSums(job, stock.rows, ours.rows);
    } else {
      assertEqualKeys(job, stock.rows, ours.rows);
      assertSameRecords(stock.rows, ours.rows);
    }
    return ours;
  }

  /** Holds Spillway's merge of {@code maps} to stock's. A combiner must be one that sums. */
  public static List<Row> withStocksMerge(ReduceTaskRig ours, MapOutputs maps) throws Exception {
    List<Row> rows = ours.run(ReduceTaskRig.SPILLWAY);
    // Stock keeps all in memory, and so runs no compressor under -Xcheck:jni.
    try (ReduceTaskRig stock =
        new ReduceTaskRig(maps, MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, "1")) {
      List<Row> expected = stock.run(ReduceTaskRig.STOCK);
      if (combines(maps.job)) {
        assertSameSums(maps.job, expected, rows);
      } else {
        assertEqualKeys(maps.job, expected, rows);
        assertSameRecords(expected, rows);
      }
      for (TaskCounter name :
          Arrays.asList(TaskCounter.SHUFFLED_MAPS, TaskCounter.REDUCE_SHUFFLE_BYTES)) {
        assertEquals(stock.counter(name), ours.counter(name));
      }
    }
    assertEquals(maps.files.size(), ours.counter(TaskCounter.MERGED_MAP_OUTPUTS));
    return rows;
  }

  private static void assertEqualKeys(JobConf job, List<Row> expected, List<Row> actual) {
    assertEquals(expected.size(), actual.size());
    Comparator<Row> order = Row.orderOf(job);
    for (int at = 0; at < expected.size(); at++) {
      assertEquals(0, order.compare(expected.get(at), actual.get(at)));
    }
  }

  /** Which of several equal keys a sum gets is up to the combiner. */
  private static void assertSameSums(JobConf job, List<Row> expected, List<Row> actual) {
    List<Row> expectedSums = summed(job, expected);
    List<Row> actualSums = summed(job, actual);
    assertEqualKeys(job, expectedSums, actualSums);
    for (int at = 0; at < expectedSums.size(); at++) {
      assertArrayEquals(expectedSums.get(at).value, actualSums.get(at).value);
    }
  }

  private static boolean combines(JobConf job) {
    return job.getCombinerClass() != null || job.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
  }

  /** Reduces each stretch of equal keys to its first key and the wrapping sum of its values. */
  private static List<Row> summed(JobConf job, List<Row> rows) {
    Comparator<Row> order = Row.orderOf(job);
    List<Row> sums = new ArrayList<>();
    Row sum = null;
    for (Row row : rows) {
      if (sum == null || order.compare(sum, row) != 0) {
        sum = new Row(row.partition, row.key, new byte[row.value.length]);
        sums.add(sum);
      }
      for (int at = row.value.length - 1, carry = 0; at >= 0; at--, carry >>= Byte.SIZE) {
        carry += (sum.value[at] & 0xff) + (row.value[at] & 0xff);
        sum.value[at] = (byte) carry;
      }
    }
    return sums;
  }

  public static void assertSameRows(List<Row> expected, List<Row> actual) {
    for (int at = 0; at < Math.min(expected.size(), actual.size()); at++) {
      int record = at;
      assertEquals(expected.get(at), actual.get(at), () -> "record " + record);
    }
    assertEquals(expected.size(), actual.size());
  }

  /** In any order. */
  public static void assertSameRecords(List<Row> expected, List<Row> actual) {
    Map<Row, Integer> balance = new HashMap<>();
    expected.forEach(row -> balance.merge(row, 1, Integer::sum));
    actual.forEach(row -> balance.merge(row, -1, Integer::sum));
    balance.forEach((row, missing) -> assertEquals(0, missing, row::toString));
  }
}
