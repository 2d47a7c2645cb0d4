package dev.spillway.tez;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.TaskLog;
import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.runtime.api.events.InputReadErrorEvent;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sorted input: where its segments go, its codecs, and what happens when a fetch fails. */
@Timeout(120)
class InputTest {
  private final Words words = new Words();

  private void produce(TezEdge edge, int producers, int records) throws Exception {
    for (int producer = 0; producer < producers; producer++) {
      edge.produce(TezEdge.OUTPUT, words.next(records, records));
    }
  }

  private TezTask consumeNatively(TezEdge edge) throws Exception {
    try (TezTask task = edge.consumer(TezEdge.INPUT)) {
      assertEquals(words.expected, Words.totals(edge, task));
      assertEquals(1, task.spillwayCounter("NATIVE_REDUCES"));
      assertEquals(Collections.emptyList(), edge.strayFiles());
      return task;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true, 200000000, SHUFFLE_BYTES_DISK_DIRECT, false",
    "false, 200000000, SHUFFLE_BYTES_TO_MEM, false",
    "false, 10000, SHUFFLE_BYTES_TO_DISK, false",
    "false, 300000, SHUFFLE_BYTES_TO_MEM, true"
  })
  void aSegmentIsMergedWhereItLies(boolean isLocal, int memory, TaskCounter place, boolean spills)
      throws Exception {
    try (TezEdge edge = Words.edge()) {
      produce(edge.set("optimize.local.fetch", isLocal).set("task.memory", memory), 8, 3000);
      TezTask task = consumeNatively(edge);
      assertTrue(task.counter(place) > task.counter(TaskCounter.SHUFFLE_BYTES) / 2);
      assertEquals(spills, task.counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN) > 0);
      assertEquals(8, task.counter(TaskCounter.MERGED_MAP_OUTPUTS));
      // A local output belongs to its producer, and so is still there.
      consumeNatively(edge);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void moreSourcesThanOneMergeTakes(boolean isLocal) throws Exception {
    try (TezEdge edge = Words.edge().set("optimize.local.fetch", isLocal)) {
      produce(edge, 1, 100);
      edge.repeatOutput(700);
      words.expected.replaceAll((word, count) -> 700 * count);
      assertTrue(consumeNatively(edge).counter(TaskCounter.SPILLED_RECORDS) > 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Default", "Gzip", "Snappy", "Lz4", "BZip2"})
  void eachSideReadsTheOthersCodec(String codec) throws Exception {
    try (TezEdge edge = Words.edge().set("compress", true)) {
      edge.set("compress.codec", "org.apache.hadoop.io.compress." + codec + "Codec");
      edge.produce(TezEdge.STOCK_OUTPUT, words.next(300, 100));
      assertEquals(
          1, edge.produce(TezEdge.OUTPUT, words.next(300, 100)).spillwayCounter("NATIVE_TASKS"));
      for (boolean isLocal : new boolean[] {true, false}) {
        consumeNatively(edge.set("optimize.local.fetch", isLocal));
        try (TezTask stock = edge.consumer(TezEdge.STOCK_INPUT)) {
          assertEquals(words.expected, Words.totals(edge, stock));
        }
      }
    }
  }

  public static final class OwnCodec extends SnappyCodec {}

  @Test
  void anUnknownCodecLeavesOnlyTheInputOnStock() throws Exception {
    try (TezEdge edge = Words.edge().set("compress", true)) {
      edge.set("compress.codec", OwnCodec.class.getName());
      assertEquals(
          1, edge.produce(TezEdge.OUTPUT, words.next(900, 99)).spillwayCounter("NATIVE_TASKS"));
      try (TaskLog log = new TaskLog();
          TezTask task = edge.consumer(TezEdge.INPUT)) {
        assertEquals(words.expected, Words.totals(edge, task));
        assertEquals(1, task.spillwayCounter("FALLBACK_REDUCES"));
        assertEquals(1, log.toString().split("\n").length);
        assertContains(log.toString(), "falls back to the stock input from from", "OwnCodec");
      }
    }
  }

  /** The smaller memory sends each segment to a file. */
  @ParameterizedTest
  @CsvSource({"true, 200000000", "false, 200000000", "true, 10000", "false, 10000"})
  void aDamagedSegmentIsFetchedAgain(boolean isCut, int memory) throws Exception {
    try (TezEdge edge = Words.edge().set("task.memory", memory)) {
      produce(edge.set("shuffle.fetch.verify-disk-checksum", false), 1, 2000);
      edge.tamperer =
          (earlierRequests, stored) -> {
            if (earlierRequests > 0) {
              return stored;
            }
            stored[stored.length / 2] ^= 1;
            return Arrays.copyOf(stored, stored.length - (isCut ? 100 : 0));
          };
      TezTask task = consumeNatively(edge);
      assertEquals(1, task.counter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS));
      assertTrue(task.events.stream().anyMatch(InputReadErrorEvent.class::isInstance));
    }
  }

  /** Stock too finds this only while it merges. */
  @Test
  void aDamagedLocalOutputFailsTheTask() throws Exception {
    try (TezEdge edge = Words.edge().set("optimize.local.fetch", true)) {
      produce(edge, 1, 2000);
      try (Stream<Path> files = Files.walk(edge.folder)) {
        Path file = files.filter(path -> path.endsWith("file.out")).findAny().get();
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 9] ^= 1;
        Files.write(file, bytes);
      }
      Exception failure = assertThrows(Exception.class, () -> consumeNatively(edge));
      assertContains(ExceptionUtils.getStackTrace(failure), "its checksum does not match");
    }
  }

  @Test
  void theRawRecordsShowRepeatsAndProgress() throws Exception {
    try (TezEdge edge = Words.edge().set("optimize.local.fetch", true)) {
      produce(edge, 2, 40_000);
      try (TezTask task = edge.consumer(TezEdge.INPUT)) {
        TezRawKeyValueIterator records = edge.fetch(task, "from", 0).getIterator();
        int distinct = 0;
        for (float progress = 0; records.hasNext(); progress = records.getProgress().get()) {
          assertTrue(records.hasNext() && records.next());
          assertTrue(records.getProgress().get() >= progress);
          distinct += records.isSameKey() ? 0 : 1;
        }
        assertFalse(records.next());
        assertEquals(words.expected.size(), distinct);
        assertEquals(1, records.getProgress().getProgress());
      }
    }
  }

  @Test
  void anInputWithoutSourcesIsEmpty() throws Exception {
    try (TezEdge edge = Words.edge()) {
      assertEquals(Collections.emptyList(), new Groups(edge, TezEdge.INPUT, 0).lines);
    }
  }
}
