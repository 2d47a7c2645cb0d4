package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Awkward;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.counters.LimitExceededException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One close frees a task's native side, on the paths on which Hadoop calls none or several. */
@Timeout(120)
class ClosingTest {
  /** Leaves no room for Spillway's counter, which {@code init} asks for last. */
  private static void useUpCounters(Reporter reporter) {
    assertThrows(
        LimitExceededException.class,
        () -> {
          for (int number = 0; ; number++) {
            reporter.getCounter("Test", "counter " + number);
          }
        });
  }

  /** The native side and its threads refer to the task's reporter for as long as they are open. */
  @Test
  void aCollectorWhoseInitFails() throws Exception {
    assertBecomesGarbage(failCollectorsInit());
  }

  private static void assertBecomesGarbage(WeakReference<?> object) throws InterruptedException {
    for (int tried = 0; tried < 50 && object.get() != null; tried++) {
      System.gc();
      Thread.sleep(20);
    }
    assertNull(object.get());
  }

  private static WeakReference<Reporter> failCollectorsInit() throws IOException {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 1))) {
      useUpCounters(rig.reporter);
      assertThrows(LimitExceededException.class, () -> rig.open(MapTaskRig.SPILLWAY));
      return new WeakReference<>(rig.reporter);
    }
  }

  public static final class Remembered extends Text.Comparator {
    static WeakReference<Object> last;

    public Remembered() {
      last = new WeakReference<>(this);
    }
  }

  /**
   * A thread of Hadoop's keeps the reporter, but only the native side would keep the comparator.
   */
  @Test
  void aShuffleWhoseInitFails() throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(Text.class, 1));
        ReduceTaskRig rig = new ReduceTaskRig(maps)) {
      rig.job.setOutputKeyComparatorClass(Remembered.class);
      useUpCounters(rig.newContext().getReporter());
      assertThrows(LimitExceededException.class, () -> rig.shuffle(ReduceTaskRig.SPILLWAY));
      assertBecomesGarbage(Remembered.last);
    }
  }

  @Test
  void twoThreadsCloseAShuffleWhileItsReducerReads() throws Exception {
    try (MapOutputs maps =
        new MapOutputs(Outcome.job(Text.class, 1)).add(1, 20_000, Awkward::text).repeatUpTo(10)) {
      for (int round = 0; round < 20; round++) {
        try (ReduceTaskRig rig = new ReduceTaskRig(maps, ReduceTaskRig.ALL_TO_DISK)) {
          RawKeyValueIterator records = rig.shuffle(ReduceTaskRig.SPILLWAY);
          Runnable close =
              () -> {
                rig.plugin.close();
                // Whichever thread returns first, nothing is left by then.
                assertEquals(0, DiskTest.sizeOf(rig.folder.toFile()));
              };
          assertTrue(records.next());
          CompletableFuture<?> both = CompletableFuture.allOf(inThread(close), inThread(close));
          readUntilClosed(records);
          both.get();
          assertEquals(Collections.emptyList(), rig.files());
        }
      }
    }
  }

  private static CompletableFuture<Void> inThread(Runnable action) {
    return CompletableFuture.runAsync(action, task -> new Thread(task).start());
  }

  /** Every key that it gets must be whole and in order. */
  private static void readUntilClosed(RawKeyValueIterator records) {
    Text last = new Text();
    try {
      for (Text key = new Text(); records.next(); last.set(key)) {
        key.readFields(records.getKey());
        assertFalse(key.compareTo(last) < 0);
      }
    } catch (IOException closed) {
      assertTrue(closed.getMessage().contains("is closed"), closed::toString);
    }
  }
}
