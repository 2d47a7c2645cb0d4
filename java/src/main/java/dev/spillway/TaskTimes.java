package dev.spillway;

import dev.spillway.internal.task.TaskContext;
import java.util.concurrent.TimeUnit;

/** Where a task's time in Spillway has gone, for its closing log line and its counters. */
final class TaskTimes {
  /** In the order of {@code Phase} in {@code src/host.rs}. */
  private static final String[] COUNTERS = {
    "SORT_MILLIS", "COMBINE_MILLIS", "WRITE_MILLIS", "MERGE_MILLIS"
  };

  private final long[] nanos = new long[COUNTERS.length];
  private long waitedNanos;

  synchronized void add(long... phases) {
    for (int phase = 0; phase < nanos.length; phase++) {
      nanos[phase] += phases[phase];
    }
  }

  /**
   * Notes that the mapper or the reducer has been in Spillway's native code since {@code start}.
   */
  synchronized void waitedSince(long start) {
    waitedNanos += System.nanoTime() - start;
  }

  /** Counts the figures if the job asks for that, and returns them in words. */
  synchronized String close(TaskContext task, int spills) {
    long[] millis = new long[nanos.length];
    for (int phase = 0; phase < nanos.length; phase++) {
      millis[phase] = TimeUnit.NANOSECONDS.toMillis(nanos[phase]);
      task.countDetail(COUNTERS[phase], millis[phase]);
    }
    long waited = TimeUnit.NANOSECONDS.toMillis(waitedNanos);
    task.countDetail(task.isMap ? "MAP_WAIT_MILLIS" : "REDUCE_WAIT_MILLIS", waited);
    task.countDetail("SPILLS", spills);
    return spills
        + " spills; sorting "
        + millis[0]
        + " ms, combining "
        + millis[1]
        + " ms, writing "
        + millis[2]
        + " ms, merging "
        + millis[3]
        + " ms; the "
        + (task.isMap ? "mapper" : "reducer")
        + " waited "
        + waited
        + " ms";
  }
}
