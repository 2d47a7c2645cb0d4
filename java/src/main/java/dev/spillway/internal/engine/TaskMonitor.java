package dev.spillway.internal.engine;

import dev.spillway.internal.compare.Ticker;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Passes the progress of native code on to the task, and tells native code when to stop. */
final class TaskMonitor implements Ticker {
  final TaskTimes times;

  private final TaskStatus task;
  private final FileSystem.Statistics statistics;
  private volatile boolean cancelled;
  private volatile boolean heedsInterrupts;

  // Hadoop has deprecated the only way to reach the statistics that tasks report.
  @SuppressWarnings("deprecation")
  TaskMonitor(TaskStatus task, Configuration conf) throws IOException {
    this.task = task;
    times = new TaskTimes(task);
    statistics = FileSystem.getStatistics("file", FileSystem.getLocal(conf).getRaw().getClass());
  }

  void cancel() {
    cancelled = true;
  }

  /** As in stock, an interrupt that comes while records are collected ends no work but a wait. */
  void heedInterrupts() {
    heedsInterrupts = true;
  }

  @Override
  public void tick() throws IOException {
    if (cancelled || heedsInterrupts) {
      checkInterrupt();
    }
    task.progress();
  }

  void checkInterrupt() throws IOException {
    if (cancelled) {
      throw new IOException("Spillway: the task's native side is closed");
    }
    // Stock's merge on the reduce side never looks at the flag.
    if (task.isMap() && Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("Spillway: the task was interrupted");
    }
  }

  void reportFailure(Throwable failure) {
    if (!cancelled) {
      task.fail(failure);
    }
  }

  /** Takes the work done since the last report: bytes, records, nanoseconds, and a share. */
  void report(
      long read,
      long written,
      long spilled,
      long summed,
      long sums,
      long sorting,
      long combining,
      long writing,
      long merging,
      float merged)
      throws IOException {
    times.add(sorting, combining, writing, merging);
    statistics.incrementBytesRead(read);
    statistics.incrementBytesWritten(written);
    task.countBytes(read, written);
    task.countRecords(spilled, summed, sums);
    if (merged > 0) {
      task.setMerged(merged);
    }
    tick();
  }
}
