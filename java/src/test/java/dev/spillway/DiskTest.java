package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.ReduceTaskRig;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.YarnOutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** A task's files, against stock's. */
class DiskTest {
  /** Notes the largest request for disk space. */
  public static final class Watched extends YarnOutputFiles {
    static final AtomicLong LARGEST = new AtomicLong();

    @Override
    public org.apache.hadoop.fs.Path getSpillFileForWrite(int spill, long size) throws IOException {
      LARGEST.accumulateAndGet(size, Math::max);
      return super.getSpillFileForWrite(spill, size);
    }

    @Override
    public org.apache.hadoop.fs.Path getOutputFileForWrite(long size) throws IOException {
      LARGEST.accumulateAndGet(size, Math::max);
      return super.getOutputFileForWrite(size);
    }
  }

  static long sizeOf(File file) {
    File[] members = file.listFiles();
    return members == null ? file.length() : Stream.of(members).mapToLong(DiskTest::sizeOf).sum();
  }

  /** Returns the peak of the files' sizes, the bytes written, and the largest request. */
  private static long[] measure(JobConf job, String collector, Feed feed) throws Exception {
    job.setClass(MRConfig.TASK_LOCAL_OUTPUT_CLASS, Watched.class, MapOutputFile.class);
    Watched.LARGEST.set(0);
    AtomicLong peak = new AtomicLong();
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    try (MapTaskRig rig = new MapTaskRig(job)) {
      Runnable look = () -> peak.accumulateAndGet(sizeOf(rig.folder.toFile()), Math::max);
      watcher.scheduleWithFixedDelay(look, 0, 1, TimeUnit.MILLISECONDS);
      long written = -ContractTest.localStatistic("bytesWritten");
      rig.run(collector, feed);
      written += ContractTest.localStatistic("bytesWritten");
      look.run();
      assertEquals(
          collector.equals(MapTaskRig.SPILLWAY) ? 1 : 0, rig.spillwayCounter("NATIVE_TASKS"));
      return new long[] {peak.get(), written, Watched.LARGEST.get()};
    } finally {
      watcher.shutdown();
    }
  }

  private static void assertNearStock(String name, JobConf job, Feed feed) throws Exception {
    long[] stock = measure(job, MapTaskRig.STOCK, feed);
    long[] ours = measure(job, MapTaskRig.SPILLWAY, feed);
    String figures = name + ": " + Arrays.toString(ours) + " against " + Arrays.toString(stock);
    System.out.println(figures);
    for (int figure = 0; figure < stock.length; figure++) {
      assertTrue(ours[figure] <= 1.5 * stock[figure], figures);
    }
  }

  private static Text logLine(Random random) {
    return new Text(
        "2026-01-"
            + (10 + random.nextInt(20))
            + " INFO org.example.server.RequestHandler: GET /items/"
            + random.nextInt(100_000)
            + " answered with status 200 after "
            + random.nextInt(50)
            + " ms");
  }

  public static void main(String[] none) throws Exception {
    for (String codec : Arrays.asList("", "Snappy", "Lz4", "Gzip")) {
      // Stock spills these once, twice and four times.
      for (int records : new int[] {52_000, 60_000, 200_000}) {
        JobConf job = Outcome.job(Text.class, 4, MRJobConfig.IO_SORT_MB, "8");
        assertNearStock(
            codec + " " + records,
            codec.isEmpty() ? job : CodecTest.compressing(job, codec),
            Feed.of(records, 4, DiskTest::logLine));
      }
    }
    // Only a buffer of this size has frames that may stay uncompressed.
    JobConf roomy =
        CodecTest.compressing(Outcome.job(Text.class, 4, MRJobConfig.IO_SORT_MB, "16"), "Snappy");
    assertNearStock("raw frames", roomy, Feed.of(600_000, 4, DiskTest::logLine));
    JobConf combining =
        Outcome.job(
            Text.class,
            4,
            MRJobConfig.IO_SORT_MB,
            "8",
            MRJobConfig.COMBINE_CLASS_ATTR,
            OwnSum.class.getName());
    assertNearStock(
        "combiner",
        combining,
        Feed.of(
            400_000, 4, random -> new Text(String.valueOf(new char[100]) + random.nextInt(1000))));
    for (int records : new int[] {3, 12}) {
      assertNearStock(
          "large values " + records,
          largeValues(),
          collector -> {
            for (int record = 0; record < records; record++) {
              collector.collect(new Text(), new BytesWritable(new byte[2 << 20]), 0);
            }
          });
    }
    for (String codec : Arrays.asList("Snappy", "Gzip")) {
      assertReducerNearStock(
          CodecTest.compressing(Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "8"), codec));
    }
    System.out.println("all are near stock");
  }

  private static void assertReducerNearStock(JobConf job) throws Exception {
    List<Long> written = new ArrayList<>();
    try (MapOutputs maps = new MapOutputs(job).add(4, 20_000, DiskTest::logLine)) {
      for (String plugin : Arrays.asList(ReduceTaskRig.STOCK, ReduceTaskRig.SPILLWAY)) {
        try (ReduceTaskRig rig = new ReduceTaskRig(maps)) {
          long before = ContractTest.localStatistic("bytesWritten");
          rig.run(plugin);
          written.add(ContractTest.localStatistic("bytesWritten") - before);
        }
      }
    }
    System.out.println("reducers write " + written);
    assertTrue(written.get(1) > 0 && written.get(1) <= 1.5 * written.get(0), written::toString);
  }

  private static JobConf largeValues() {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "8");
    job.setMapOutputValueClass(BytesWritable.class);
    return job;
  }

  /** Stock's codecs take too long in a JVM with {@code -Xcheck:jni}. */
  @Test
  void peakDiskBytesWrittenAndRequestsAreNearStocks(@TempDir Path folder) throws Exception {
    assertContains(new ChildJvm(folder).run(DiskTest.class.getName()), "all are near stock");
  }

  /** Notes each request that it grants, and has no room for one above its limit. */
  public static final class SmallDisk extends YarnOutputFiles {
    static final String LIMIT = "test.largest.request";
    static final List<Long> GRANTED = new ArrayList<>();

    @Override
    public org.apache.hadoop.fs.Path getInputFileForWrite(TaskID map, long size)
        throws IOException {
      if (size > getConf().getLong(LIMIT, 0)) {
        throw new DiskErrorException("no room");
      }
      GRANTED.add(size);
      return super.getInputFileForWrite(map, size);
    }
  }

  @Test
  void aReducerAsksForTheRoomOfSeveralSegmentsOrElseOfOne() throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(Text.class, 1))) {
      maps.add(1, 500, Awkward::text).repeatUpTo(16);
      long segment = maps.files.get(0).toFile().length();
      assertEquals(
          Arrays.asList(segment, segment, 2 * segment, 4 * segment, 8 * segment),
          requestsOfReducer(maps, Long.MAX_VALUE));
      assertEquals(Collections.nCopies(16, segment), requestsOfReducer(maps, segment));
    }
  }

  private static List<Long> requestsOfReducer(MapOutputs maps, long limit) throws Exception {
    SmallDisk.GRANTED.clear();
    try (ReduceTaskRig rig =
        new ReduceTaskRig(
            maps,
            MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT,
            "0",
            MRConfig.TASK_LOCAL_OUTPUT_CLASS,
            SmallDisk.class.getName(),
            SmallDisk.LIMIT,
            "" + limit)) {
      assertEquals(16 * 500, rig.run(ReduceTaskRig.SPILLWAY).size());
    }
    return SmallDisk.GRANTED;
  }

  @Test
  void theIndexLiesBesideTheOutput() throws Exception {
    for (int task = 0; task < 4; task++) {
      try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 1), 2)) {
        rig.run(MapTaskRig.SPILLWAY, Feed.ofKeys(new Text()));
        assertEquals(rig.outputFile() + ".index", rig.indexFile().getPath());
      }
    }
  }

  /** Hadoop kills a task when this statistic passes {@code local-fs.write-limit.bytes}. */
  @Test
  void spillsCountTowardsTheWriteLimitWhileTheTaskRuns() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 1))) {
      Method check = Task.TaskReporter.class.getDeclaredMethod("checkTaskLimits");
      Method update = Task.class.getDeclaredMethod("updateCounters");
      check.setAccessible(true);
      update.setAccessible(true);
      Executable report =
          () -> {
            update.invoke(rig.task);
            check.invoke(rig.reporter);
          };
      rig.task
          .getConf()
          .setLong(
              MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES,
              ContractTest.localStatistic("bytesWritten") + 500_000);
      Feed passes = collector -> assertDoesNotThrow(report);
      Feed fails =
          collector ->
              assertContains(
                  assertThrows(InvocationTargetException.class, report).getCause().getMessage(),
                  "too much write to local file system");
      rig.run(MapTaskRig.SPILLWAY, passes.then(Feed.of(80_000, 1, Awkward::text)).then(fails));
    }
  }
}
