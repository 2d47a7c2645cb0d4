package dev.spillway.tez;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.TaskLog;
import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.runtime.api.events.VertexManagerEvent;
import org.apache.tez.runtime.api.impl.IOStatistics;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.shuffle.impl.ShuffleUserPayloads.DataMovementEventPayloadProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sorted output's files, events, statistics and counters. */
@Timeout(120)
class OutputTest {
  private static List<Path> files(TezEdge edge, String name) throws Exception {
    try (Stream<Path> files = Files.walk(edge.folder)) {
      return files.filter(file -> file.endsWith(name)).sorted().collect(Collectors.toList());
    }
  }

  /** With equal values under equal keys, only one order of the records is right. */
  @ParameterizedTest
  @CsvSource({"true, precise, 600", "false, memory_optimized, 600", "true, none, 0"})
  void allThatItPublishesIsStocks(boolean omitsEmpty, String statistics, int records)
      throws Exception {
    try (TezEdge edge = Words.edge()) {
      edge.partitions = 50;
      edge.set("empty.partitions.info-via-events.enabled", omitsEmpty)
          .set("report.partition.stats", statistics);
      TezEdge.Producer producer =
          writer -> {
            for (int record = 0; record < records; record++) {
              int word = record < 10 ? record : 10 + record % 20;
              writer.write(new Text("w" + word), Arrays.<Object>asList(new IntWritable(word)));
            }
          };
      TezTask stock = edge.produce(TezEdge.STOCK_OUTPUT, producer);
      TezTask ours = edge.produce(TezEdge.OUTPUT, producer);
      assertEquals(1, ours.spillwayCounter("NATIVE_TASKS"));
      for (String name : Arrays.asList("file.out", "file.out.index")) {
        List<Path> both = files(edge, name);
        assertArrayEquals(Files.readAllBytes(both.get(0)), Files.readAllBytes(both.get(1)), name);
      }
      for (TaskCounter name : TaskCounter.values()) {
        if (!name.name().contains("TIME") && !name.name().contains("MILLIS")) {
          assertEquals(stock.counter(name), ours.counter(name), name.name());
        }
      }
      assertEquals(published(edge, stock, 0), published(edge, ours, 1));
    }
  }

  private static List<Object> published(TezEdge edge, TezTask task, int output) throws Exception {
    IOStatistics statistics = task.runtime.getTaskStatistics().getIOStatistics().get("to");
    return Arrays.asList(
        task.events.size(),
        ((VertexManagerEvent) task.events.get(0)).getUserPayload(),
        DataMovementEventPayloadProto.parseFrom(edge.outputs.get(output).duplicate()).toBuilder()
            .clearPathComponent()
            .build(),
        statistics.getDataSize(),
        statistics.getItemsProcessed());
  }

  @Test
  void spillsOfRepeatedKeysAreAsSmallAsStocks() throws Exception {
    try (TezEdge edge = TezEdge.likeHives().set("io.sort.mb", 1)) {
      TezEdge.Producer producer =
          writer -> {
            for (int record = 0; record < 200_000; record++) {
              byte[] key = Arrays.copyOf(new byte[] {(byte) (record % 7)}, 40);
              writer.write(new BytesWritable(key), new BytesWritable(new byte[8]));
            }
          };
      TezTask stock = edge.produce(TezEdge.STOCK_OUTPUT, producer);
      TezTask ours = edge.produce(TezEdge.OUTPUT, producer);
      assertEquals(0, ours.spillwayCounter("JAVA_ORDER_TASKS"));
      assertTrue(ours.counter(TaskCounter.ADDITIONAL_SPILL_COUNT) > 0);
      long spilled = ours.counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN);
      assertEquals(spilled, ours.counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_READ));
      // Stock spills all records once, in the format of its output.
      long stocks = stock.counter(TaskCounter.OUTPUT_BYTES_WITH_OVERHEAD);
      assertTrue(spilled > 0 && spilled < 1.5 * stocks, spilled + " bytes, and stock " + stocks);
      assertEquals(Collections.emptyList(), edge.strayFiles());
    }
  }

  /** It makes each record a group of its own. */
  public static final class NeverEqual extends WritableComparator {
    public NeverEqual() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable first, WritableComparable second) {
      return super.compare(first, second) > 0 ? 1 : -1;
    }
  }

  @Test
  void keysThatAreNeverEqualStayApart() throws Exception {
    try (TezEdge edge = Words.edge().set("key.comparator.class", NeverEqual.class.getName())) {
      for (String output : Arrays.asList(TezEdge.STOCK_OUTPUT, TezEdge.OUTPUT)) {
        edge.outputs.clear();
        edge.produce(output, new Words().next(8, 2));
        for (String input : Arrays.asList(TezEdge.STOCK_INPUT, TezEdge.INPUT)) {
          assertEquals(8, new Groups(edge, input, 0).lines.size(), output + " to " + input);
        }
      }
    }
  }

  @Test
  void theShuffleServiceMayReadTheOutputUnderAnyUmask() throws Exception {
    try (TezEdge edge = Words.edge()) {
      edge.conf.set("fs.permissions.umask-mode", "077");
      edge.produce(TezEdge.OUTPUT, new Words().next(1, 1));
      for (String name : Arrays.asList("file.out", "file.out.index")) {
        Path file = files(edge, name).get(0);
        assertEquals(
            "rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
      }
    }
  }

  @Test
  void aWrongRecordIsRejectedAlone() throws Exception {
    try (TezEdge edge = Words.edge()) {
      Words words = new Words();
      edge.produce(
          TezEdge.OUTPUT,
          writer -> {
            assertFailsWith(() -> writer.write(new Text(), new Text()), "Type mismatch in value");
            words.next(10, 5).into(writer);
          });
      try (TezTask task = edge.consumer(TezEdge.STOCK_INPUT)) {
        assertEquals(words.expected, Words.totals(edge, task));
      }
    }
  }

  @Test
  void anOutputThatNeverStartsIsEmpty() throws Exception {
    try (TezEdge edge = Words.edge();
        TezTask task = edge.producer(TezEdge.OUTPUT)) {
      task.succeed();
      edge.keepOutput(task);
      assertEquals(1, edge.outputs.size());
      assertEquals(Collections.emptyList(), new Groups(edge, TezEdge.INPUT, 0).lines);
    }
  }

  @ParameterizedTest
  @CsvSource({"pipelined-shuffle.enabled, ' TRUE '", "enable.final-merge.in.output, false"})
  void whatIsNotServedStaysOnStock(String setting, String value) throws Exception {
    try (TezEdge edge = Words.edge().set(setting, value);
        TaskLog log = new TaskLog()) {
      Words words = new Words();
      TezTask task = edge.produce(TezEdge.OUTPUT, words.next(80_000, 5000));
      assertTrue(edge.outputs.size() > 1, "spills");
      assertEquals(1, task.spillwayCounter("FALLBACK_TASKS"));
      assertEquals(0, task.spillwayCounter("NATIVE_TASKS"));
      assertEquals(1, log.toString().split("\n").length);
      assertContains(
          log.toString(), "falls back to the stock output to to: tez.runtime." + setting);
      try (TezTask consumer = edge.consumer(TezEdge.INPUT)) {
        assertEquals(words.expected, Words.totals(edge, consumer));
        assertEquals(1, consumer.spillwayCounter("NATIVE_REDUCES"));
      }
      edge.conf.set("spillway.fallback", "false");
      assertFailsWith(() -> edge.produce(TezEdge.OUTPUT, writer -> {}), "cannot run natively");
    }
  }

  @Test
  void aKilledTaskLeavesNoSpill() throws Exception {
    try (TezEdge edge = Words.edge()) {
      try (TezTask task = edge.producer(TezEdge.OUTPUT)) {
        KeyValuesWriter writer = TezEdge.writer(task, "to");
        new Words().next(150_000, Integer.MAX_VALUE).into(writer);
        assertTrue(edge.strayFiles().size() > 0);
        Thread.currentThread().interrupt();
      }
      assertEquals(Collections.emptyList(), edge.strayFiles());
      assertEquals(Collections.emptyList(), files(edge, "file.out"));
    }
  }
}
