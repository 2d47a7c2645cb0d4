package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.ShuffleServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults in the shuffle, through Hadoop's HTTP fetchers. Many are from its public bug reports. */
@Timeout(120)
class ShuffleFaultTest {
  private static final TaskAttemptID UNLUCKY = ReduceTaskRig.mapAttempt(5, 0);

  private static MapOutputs maps(String codec) throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    return new MapOutputs(codec.isEmpty() ? job : CodecTest.compressing(job, codec))
        .add(2, 1000, Awkward::text)
        .repeatUpTo(20);
  }

  private static void assertFetchedAgain(
      String codec, UnaryOperator<byte[]> damage, String... settings) throws Exception {
    try (MapOutputs maps = maps(codec);
        ReduceTaskRig rig = new ReduceTaskRig(maps, settings)) {
      rig.server = new ShuffleServer(maps, 2);
      rig.server.tamperer =
          (map, earlier, stored) ->
              map.equals(UNLUCKY) && earlier == 0 ? damage.apply(stored) : stored;
      Agreement.withStocksMerge(rig, maps);
      assertEquals(1, rig.counter(TaskCounter.FAILED_SHUFFLE));
      assertEquals(Collections.singleton(UNLUCKY), new HashSet<>(rig.blamedMaps));
    }
  }

  private static byte[] flipped(byte[] stored) {
    stored[stored.length / 2] ^= 1;
    return stored;
  }

  /** MAPREDUCE-6166. With a codec it is also MAPREDUCE-5308, since segments share a connection. */
  @ParameterizedTest
  @ValueSource(strings = {"", "Default", "Snappy", "dev.spillway.CodecTest$Prefixed"})
  void aFlippedOrCutSegmentIsFetchedAgain(String codec) throws Exception {
    assertFetchedAgain(codec, ShuffleFaultTest::flipped, ReduceTaskRig.ALL_TO_DISK);
    assertFetchedAgain(codec, stored -> Arrays.copyOf(stored, stored.length - 1));
  }

  /** MAPREDUCE-5053. */
  @ParameterizedTest
  @ValueSource(strings = {"Snappy", "Lz4"})
  void aCorruptBlockWithAValidChecksumIsAFetchFailure(String codec) throws Exception {
    assertFetchedAgain(
        codec,
        stored -> {
          Arrays.fill(stored, 8, 40, (byte) 0xff);
          CRC32 checksum = new CRC32();
          checksum.update(stored, 0, stored.length - Integer.BYTES);
          return ByteBuffer.wrap(stored)
              .putInt(stored.length - Integer.BYTES, (int) checksum.getValue())
              .array();
        });
  }

  /** MAPREDUCE-6334. A leak would send the later segments to disk. */
  @Test
  void failedFetchesGiveTheirMemoryBack() throws Exception {
    try (MapOutputs maps = maps("");
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps,
                MRJobConfig.SHUFFLE_FETCH_RETRY_ENABLED,
                "true",
                MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES,
                "4000000")) {
      rig.server = new ShuffleServer(maps, 1);
      rig.server.tamperer =
          (map, earlier, stored) -> earlier < 5 ? Arrays.copyOf(stored, stored.length / 2) : stored;
      Agreement.withStocksMerge(rig, maps);
      assertEquals(0, rig.counter(TaskCounter.SPILLED_RECORDS));
    }
  }

  /** MAPREDUCE-6957. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "0.25"})
  void twoAttemptsOfOneMapCountOnce(String heldShare) throws Exception {
    try (MapOutputs maps = maps("");
        ReduceTaskRig rig =
            new ReduceTaskRig(maps, MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT, heldShare)) {
      rig.server = new ShuffleServer(maps, 3);
      rig.server.announce(ReduceTaskRig.mapAttempt(5, 1), 0);
      CountDownLatch bothInFlight = new CountDownLatch(2);
      rig.server.tamperer =
          (map, earlier, stored) -> {
            if (map.getTaskID().getId() == 5) {
              bothInFlight.countDown();
            }
            // The second host's maps wait too, so that the shuffle outlasts both attempts.
            if (map.getTaskID().getId() == 5 || map.getTaskID().getId() == 1) {
              bothInFlight.await();
              Thread.sleep(map.getTaskID().getId() == 1 ? 500 : 0);
            }
            return stored;
          };
      int records = Agreement.withStocksMerge(rig, maps).size();
      assertEquals(heldShare.equals("0") ? records : 0, rig.counter(TaskCounter.SPILLED_RECORDS));
      assertEquals(Collections.emptyList(), rig.blamedMaps);
    }
  }

  /**
   * MAPREDUCE-4842, TEZ-4732 and TEZ-1911: memory for a few segments, and five fetchers at once.
   */
  @ParameterizedTest
  @ValueSource(ints = {200_000, 400_000, 1_000_000})
  void fullMemoryNeverStallsTheShuffle(int memory) throws Exception {
    try (MapOutputs maps = maps("").repeatUpTo(100);
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps,
                MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES,
                "" + memory,
                MRJobConfig.REDUCE_MEMTOMEM_ENABLED,
                "true")) {
      rig.server = new ShuffleServer(maps, 5);
      Agreement.withStocksMerge(rig, maps);
      assertTrue(rig.counter(TaskCounter.SPILLED_RECORDS) > 50_000);
    }
  }

  /** A refused fetcher drops its connection, so the server hears of that map again. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFetcherIsRefusedMemoryOnlyByALongMerge(boolean isLong) throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Comparators.Hooked.job(() -> {}))
                .add(2, 100, Awkward::text)
                .repeatUpTo(100);
        ReduceTaskRig rig =
            new ReduceTaskRig(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "200000")) {
      AtomicBoolean isAskedAgain = new AtomicBoolean();
      AtomicBoolean hasMerged = new AtomicBoolean();
      Comparators.Hooked.hook =
          () -> {
            // The first merge lasts until the fetcher has filled the memory, or well beyond.
            if (!hasMerged.getAndSet(true)) {
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(isLong ? 2000 : 100));
            }
          };
      rig.server = new ShuffleServer(maps, 1);
      rig.server.tamperer =
          (map, earlier, stored) -> {
            if (earlier > 0) {
              isAskedAgain.set(true);
            }
            return stored;
          };
      Agreement.withStocksMerge(rig, maps);
      assertTrue(rig.counter(TaskCounter.SPILLED_RECORDS) > 5000);
      assertEquals(isLong, isAskedAgain.get());
      assertEquals(Collections.emptyList(), rig.blamedMaps);
    }
  }

  @Test
  void anInterruptEndsTheWaitForAnEarlyMerge() throws Exception {
    try (MapOutputs maps =
        new MapOutputs(Comparators.Hooked.job(() -> {}))
            .add(2, 100, Awkward::text)
            .repeatUpTo(50)) {
      long size = maps.files.stream().mapToLong(file -> file.toFile().length()).sum();
      // All segments fit, and four fifths of them start a merge.
      String memory = "" + (long) (1.2 * size / 0.7);
      Thread reducer = Thread.currentThread();
      Comparators.Hooked.hook =
          () -> {
            while (!Arrays.toString(reducer.getStackTrace()).contains("awaitEarlyMerges")) {
              Thread.yield();
            }
            reducer.interrupt();
            while (!Thread.currentThread().isInterrupted()) {
              LockSupport.park();
            }
            throw new IllegalStateException("the task has been closed");
          };
      try (ReduceTaskRig rig =
          new ReduceTaskRig(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, memory)) {
        Throwable failure =
            assertThrows(IOException.class, () -> rig.shuffle(ReduceTaskRig.SPILLWAY));
        assertEquals(InterruptedException.class, failure.getCause().getClass());
        assertEquals(Collections.emptyList(), rig.files());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExceptionInAnEarlyMergeFailsTheReducerAndLeavesNothing(boolean awaitsAMap)
      throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Comparators.Hooked.job(() -> {}))
                .add(2, 1000, Awkward::text)
                .repeatUpTo(50);
        ReduceTaskRig rig =
            new ReduceTaskRig(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "1000000")) {
      RuntimeException thrown = new IllegalStateException();
      Comparators.Hooked.hook =
          () -> {
            throw thrown;
          };
      rig.server = new ShuffleServer(maps, 1);
      rig.job.setNumMapTasks(awaitsAMap ? 51 : 50);
      assertSame(
          thrown,
          assertThrows(IOException.class, () -> rig.shuffle(ReduceTaskRig.SPILLWAY)).getCause());
      assertEquals(Collections.emptyList(), rig.blamedMaps);
      while (DiskTest.sizeOf(rig.folder.toFile()) > 0) {
        Thread.sleep(20);
      }
    }
  }

  /** Takes a folder for the task's files, and whether to fetch over HTTP. */
  public static void main(String[] arguments) throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Outcome.job(Text.class, 1, "spillway.fallback", "true"))
                .add(MapTaskRig.STOCK, Feed.of(1000, 1, Awkward::text))
                .repeatUpTo(5);
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps,
                MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT,
                "0",
                MRConfig.LOCAL_DIR,
                arguments[0])) {
      rig.server = Boolean.parseBoolean(arguments[1]) ? new ShuffleServer(maps, 2) : null;
      try {
        System.out.println("has records: " + rig.shuffle(ReduceTaskRig.SPILLWAY).next());
      } catch (IOException failure) {
        System.out.println("alive after " + failure.getCause());
      }
      System.out.printf(
          "blamed %d, failed %d, fallback %d; %s%n",
          rig.blamedMaps.size(),
          rig.counter(TaskCounter.FAILED_SHUFFLE),
          rig.spillwayCounter("FALLBACK_REDUCES"),
          rig.progress);
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().matches("spillway.*|localfetcher.*")) {
          thread.join();
        }
      }
    }
    System.exit(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullDiskFailsTheReducerAndBlamesNoMap(boolean overHttp, @TempDir Path folder)
      throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.preloadFaults("FAULTS_FULL_DISK", 1);
    Path disk = folder.resolve("spillway-test-disk");
    assertContains(
        jvm.run(ShuffleFaultTest.class.getName(), disk.toString(), "" + overHttp),
        "alive after",
        "No space left on device",
        "blamed 0, failed 0, fallback 0");
    assertEquals(0, DiskTest.sizeOf(disk.toFile()));
  }

  @Test
  void withoutItsLibraryTheReducerFallsBackAndSaysWhy(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.preloadFaults("FAULTS_NOEXEC", folder);
    assertContains(
        jvm.run(ShuffleFaultTest.class.getName(), folder.resolve("disk").toString(), "false"),
        "has records: true",
        "fallback 1",
        "Spillway falls back to the stock merge",
        "does not load");
  }
}
