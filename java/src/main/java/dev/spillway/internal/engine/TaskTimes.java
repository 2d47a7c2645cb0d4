package dev.spillway.internal.engine;

import java.util.concurrent.TimeUnit;

/** Where a task's time in Spillway has gone, for its closing log line and its counters. */
final class TaskTimes {
  private final TaskStatus task;

  /** In nanoseconds, summed over the threads. */
  private long sorting;

  private long combining;
  private long writing;
  private long merging;
  private long waited;

  TaskTimes(TaskStatus task) {
    this.task = task;
  }

  synchronized void add(long sorting, long combining, long writing, long merging) {
    this.sorting += sorting;
    this.combining += combining;
    this.writing += writing;
    this.merging += merging;
  }

  /** Notes that the mapper or the reducer has been in native code since {@code start}. */
  synchronized void waitedSince(long start) {
    waited += System.nanoTime() - start;
  }

  /** Counts the figures if the job asks for that, and returns them in words. */
  synchronized String close(int spills) {
    task.countDetail("SPILLS", spills);
    return spills
        + " spills; sorting "
        + count("SORT_MILLIS", sorting)
        + ", combining "
        + count("COMBINE_MILLIS", combining)
        + ", writing "
        + count("WRITE_MILLIS", writing)
        + ", merging "
        + count("MERGE_MILLIS", merging)
        + (task.isMap() ? "; the mapper waited " : "; the reducer waited ")
        + count(task.isMap() ? "MAP_WAIT_MILLIS" : "REDUCE_WAIT_MILLIS", waited);
  }

  private String count(String counter, long nanos) {
    long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
    task.countDetail(counter, millis);
    return millis + " ms";
  }
}
