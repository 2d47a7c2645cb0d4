package dev.spillway.internal.engine;

import dev.spillway.internal.key.KeyOrder;
import org.slf4j.Logger;

/** What the engine tells the framework's task. Any of the task's threads may call it. */
public interface TaskStatus {
  String COUNTER_GROUP = "Spillway";

  /** Counts the map tasks that the job's comparator orders. */
  String JAVA_ORDER_TASKS = "JAVA_ORDER_TASKS";

  /** Whether the task sorts an output. Otherwise it merges an input. */
  boolean isMap();

  Logger log();

  void progress();

  /** Ends a reducer whose merge has failed in the background. */
  void fail(Throwable failure);

  /** Counts the records that were spilled, and those that went into and came out of native sums. */
  void countRecords(long spilled, long summed, long sums);

  /** Hears of the bytes of files, which Hadoop's statistics have counted already. */
  default void countBytes(long read, long written) {}

  /** Shows how much of the last merge is done, from 0 to 1. */
  void setMerged(float share);

  /** Counts this task in one of Spillway's own counters. */
  void count(String name);

  /** Adds to a counter that a job has only with {@code spillway.counters=all}. */
  void countDetail(String name, long amount);

  /** Counts what is unusual about a sorter that has just opened. */
  default void countStart(KeyOrder order, MemoryPlan memory) {
    countDetail("REDUCED_BUFFER_TASKS", memory.isReduced ? 1 : 0);
    if (order.source == KeyOrder.Source.JAVA) {
      count(JAVA_ORDER_TASKS);
    }
  }
}
