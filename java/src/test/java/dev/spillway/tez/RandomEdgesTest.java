package dev.spillway.tez;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.Text;
import org.apache.tez.common.counters.TaskCounter;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded edges, on which each side's output goes to each side's input. */
@Timeout(120)
class RandomEdgesTest {
  private static final List<TaskCounter> OUTPUT_COUNTERS =
      Arrays.asList(TaskCounter.OUTPUT_RECORDS, TaskCounter.SHUFFLE_CHUNK_COUNT);
  private static final List<TaskCounter> INPUT_COUNTERS =
      Arrays.asList(
          TaskCounter.REDUCE_INPUT_GROUPS,
          TaskCounter.REDUCE_INPUT_RECORDS,
          TaskCounter.NUM_SHUFFLED_INPUTS,
          TaskCounter.NUM_SKIPPED_INPUTS,
          TaskCounter.NUM_FAILED_SHUFFLE_INPUTS);

  private Random random;
  private IntFunction<Object> keys;

  static LongStream seeds() {
    long first = Long.parseLong(System.getenv().getOrDefault("SPILLWAY_SOAK_SEED", "0"));
    return LongStream.range(
        first, first + Long.parseLong(System.getenv().getOrDefault("SPILLWAY_SOAK_JOBS", "24")));
  }

  @SafeVarargs
  private final <T> T anyOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private TezEdge drawKeys(long seed) throws Exception {
    String padding = new String(new char[anyOf(0, 0, 20, 200)]);
    switch ((int) (seed % 4)) {
      case 0:
        keys = key -> new BytesWritable(key == 0 ? new byte[0] : (key + padding).getBytes());
        return TezEdge.likeHives();
      case 1:
        keys = key -> new Text(key == 1 ? new String(new char[200_000]) : padding + key);
        return new TezEdge(Text.class, BytesWritable.class);
      case 2:
        keys = key -> new DoubleWritable(key / 3.0 - 50);
        return new TezEdge(DoubleWritable.class, BytesWritable.class);
      default:
        keys =
            key -> {
              NameAndTime composite = new NameAndTime();
              composite.name.set(padding + key % 97);
              composite.time = key;
              return composite;
            };
        TezEdge edge = new TezEdge(NameAndTime.class, BytesWritable.class);
        edge.conf.setBoolean("spillway.key.infer", random.nextBoolean());
        return edge;
    }
  }

  private TezEdge drawEdge(long seed) throws Exception {
    TezEdge edge = drawKeys(seed);
    edge.partitions = anyOf(1, 2, 3);
    String codec = anyOf("", "", "", "Snappy", "Lz4");
    boolean isLocal = anyOf(true, false, false);
    edge.set("compress", !codec.isEmpty())
        .set("compress.codec", "org.apache.hadoop.io.compress." + codec + "Codec")
        .set("io.sort.mb", anyOf(1, 2, 10))
        .set("io.sort.factor", anyOf(2, 100))
        .set("sorter.class", anyOf("pipelined", "pipelined", "legacy"))
        // Tez's local fetch waits for ever for an empty partition that no event has told of.
        .set("empty.partitions.info-via-events.enabled", isLocal || random.nextBoolean())
        .set("optimize.local.fetch", isLocal)
        .set("task.memory", anyOf(1 << 20, 8 << 20, 200 << 20))
        .set("task.input.post-merge.buffer.percent", anyOf(0, 0, 0.1));
    return edge;
  }

  private TezEdge.Producer drawRecords() {
    int records = anyOf(0, 1, 300, 30_000);
    int distinct = anyOf(1, 40, 5000, Integer.MAX_VALUE);
    int valueSize = anyOf(1, 10, 150);
    int largeValues = anyOf(0, 0, 3);
    long seed = random.nextLong();
    return writer -> {
      Random drawn = new Random(seed);
      for (int record = 0; record < records; record++) {
        boolean isLarge = drawn.nextInt(records) < largeValues;
        byte[] value = new byte[drawn.nextInt(isLarge ? 900_000 : valueSize) + 1];
        value[0] = (byte) drawn.nextInt();
        // The key with number 1 may be large, so it comes only at the start.
        int key = record < 2 ? 1 : 2 * drawn.nextInt(distinct);
        writer.write(keys.apply(key), new BytesWritable(value));
      }
    };
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void allFourPairsGiveTheSameGroups(long seed) throws Exception {
    random = new Random(new Random(seed).nextLong());
    try (TezEdge edge = drawEdge(seed)) {
      List<TezEdge.Producer> producers = new ArrayList<>();
      for (int count = anyOf(1, 3, 5); count > 0; count--) {
        producers.add(drawRecords());
      }
      List<TezTask> stock = produce(edge, TezEdge.STOCK_OUTPUT, producers);
      int partition = random.nextInt(edge.partitions);
      Groups expected = new Groups(edge, TezEdge.STOCK_INPUT, partition);
      assertAgrees(expected, new Groups(edge, TezEdge.INPUT, partition), 1);

      List<TezTask> ours = produce(edge, TezEdge.OUTPUT, producers);
      for (int task = 0; task < ours.size(); task++) {
        assertEquals(1, ours.get(task).spillwayCounter("NATIVE_TASKS"));
        for (TaskCounter name : OUTPUT_COUNTERS) {
          assertEquals(stock.get(task).counter(name), ours.get(task).counter(name), name.name());
        }
        // Each chunk has marks of its own, and a large value has its key.
        long stocks = stock.get(task).counter(TaskCounter.OUTPUT_BYTES_WITH_OVERHEAD);
        long size = ours.get(task).counter(TaskCounter.OUTPUT_BYTES_WITH_OVERHEAD);
        assertTrue(size <= stocks * 1.01 + 1000, size + " bytes, and stock " + stocks);
      }
      assertAgrees(expected, new Groups(edge, TezEdge.STOCK_INPUT, partition), 0);
      List<?> strays = edge.strayFiles();
      assertAgrees(expected, new Groups(edge, TezEdge.INPUT, partition), 1);
      assertEquals(Collections.emptyList(), without(edge.strayFiles(), strays));
    }
  }

  private static List<?> without(List<?> all, List<?> some) {
    all.removeAll(some);
    return all;
  }

  private static List<TezTask> produce(
      TezEdge edge, String outputClass, List<TezEdge.Producer> producers) throws Exception {
    edge.outputs.clear();
    List<TezTask> tasks = new ArrayList<>();
    for (TezEdge.Producer producer : producers) {
      tasks.add(edge.produce(outputClass, producer));
    }
    return tasks;
  }

  private static void assertAgrees(Groups expected, Groups found, int nativeInputs) {
    assertEquals(nativeInputs, found.task.spillwayCounter("NATIVE_REDUCES"));
    assertTrue(expected.lines.equals(found.lines), "the groups differ");
    for (TaskCounter name : INPUT_COUNTERS) {
      assertEquals(expected.task.counter(name), found.task.counter(name), name.name());
    }
  }
}
