package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import java.io.IOException;
import java.util.Iterator;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A task that reports no progress is killed, so work must count as progress, and waiting not. */
@Timeout(120)
class ProgressTest {
  private static final Feed WORDS = Feed.of(100_000, 2, random -> new Text("" + random.nextInt()));

  @Test
  void everyCollectCounts() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 1))) {
      Feed one = Feed.ofKeys(new Text()).then(collector -> assertTrue(rig.takeProgressFlag()));
      rig.run(MapTaskRig.SPILLWAY, one.then(one).then(one));
    }
  }

  @Test
  void aSlowComparatorIsNeverSilentForLong() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Comparators.Hooked.job(null))) {
      AtomicInteger silent = new AtomicInteger();
      AtomicInteger longest = new AtomicInteger(-1);
      Comparators.Hooked.hook =
          () ->
              longest.accumulateAndGet(
                  silent.updateAndGet(calls -> rig.takeProgressFlag() ? 0 : calls + 1), Math::max);
      rig.run(MapTaskRig.SPILLWAY, WORDS);
      assertTrue(
          longest.get() >= 0 && longest.get() < 100, "comparisons without progress: " + longest);
    }
  }

  public static final class Observer extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, IntWritable> {
    static MapTaskRig rig;

    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, IntWritable> out,
        Reporter reporter)
        throws IOException {
      rig.takeProgressFlag();
      reporter.progress();
      assertTrue(rig.takeProgressFlag());
      out.collect(key, values.next());
      assertTrue(rig.takeProgressFlag());
    }
  }

  @Test
  void aCombinerReportsProgressItselfAndByItsOutput() throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(
            Outcome.job(Text.class, 1, "mapred.combiner.class", Observer.class.getName()))) {
      Observer.rig = rig;
      rig.run(MapTaskRig.SPILLWAY, Feed.ofKeys(new Text(), new Text()));
      assertEquals(1, new Outcome(rig).rows.size());
    }
  }

  @Test
  void aHungComparatorFallsSilent() throws Exception {
    Semaphore gate = new Semaphore(0);
    Runnable hang =
        () -> {
          gate.acquireUninterruptibly();
          gate.release();
        };
    try (MapTaskRig rig = new MapTaskRig(Comparators.Hooked.job(hang))) {
      FutureTask<Void> task =
          new FutureTask<>(
              () -> {
                rig.run(MapTaskRig.SPILLWAY, WORDS);
                return null;
              });
      new Thread(task).start();
      do {
        Thread.sleep(300);
      } while (rig.takeProgressFlag() || !gate.hasQueuedThreads());
      gate.release();
      task.get();
      assertEquals(100_000, new Outcome(rig).rows.size());
    }
  }

  @Test
  void aMapperThatSlowsDownAfterAFullBatchStillReports() throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "16"))) {
      Feed slowly =
          collector -> {
            for (int report = 0; report < 3; report++) {
              rig.takeProgressFlag();
              // Too few records to fill another batch.
              for (int record = 0; !rig.takeProgressFlag(); record++) {
                assertTrue(record < 2000, "no progress");
                Thread.sleep(5);
                Feed.ofKeys(new Text()).into(collector);
              }
            }
          };
      rig.run(
          MapTaskRig.SPILLWAY, Feed.ofKeys(new Text(new byte[200_000]), new Text()).then(slowly));
      assertEquals(1, rig.spillwayCounter("NATIVE_TASKS"));
    }
  }
}
