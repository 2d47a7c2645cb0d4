package dev.spillway;

import dev.spillway.internal.plan.CodecPlan;
import dev.spillway.internal.plan.ShufflePlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.ExceptionReporter;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands where stock's {@code MergeManagerImpl} does: Hadoop's fetchers hand it segments, on
 * several threads, and at the end it gives the reducer their merge.
 */
final class NativeMergeManager<K, V> implements MergeManager<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(TaskContext.REDUCE_LOG);

  /** The size of a segment without records. */
  private static final int EMPTY = 2;

  /**
   * A fetcher that is refused memory drops its connection, and all bytes that are under way. So it
   * first waits this long for a merge to free some.
   */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final JobConf job;
  private final boolean isLocal;
  private final ExceptionReporter shuffle;
  private final Counter mergedOutputs;

  /** Null unless the job's codec runs in Java. */
  private final CompressionCodec javaCodec;

  private final UserGroupInformation user = UserGroupInformation.getCurrentUser();
  private final TaskHost host;
  private final long handle;

  /** This and the fields below are guarded by this object's lock. */
  private final HeldMemory memory;

  /** Null while no early merge runs. */
  private Thread merger;

  private boolean hasTooManyRuns;
  private boolean isOutOfMemory;
  private boolean isFetching = true;
  private Throwable failure;
  private MergedRecords records;

  NativeMergeManager(
      ShuffleConsumerPlugin.Context<?, ?> context,
      TaskPlan plan,
      ShufflePlan memoryPlan,
      TaskContext task,
      ExceptionReporter shuffle)
      throws IOException {
    job = plan.job;
    isLocal = context.getLocalMapFiles() != null;
    this.shuffle = shuffle;
    mergedOutputs = context.getMergedMapOutputsCounter();
    javaCodec = plan.codec.kind == CodecPlan.Kind.JAVA ? context.getCodec() : null;
    memory = new HeldMemory(memoryPlan);
    task.files.setConf(job);
    host = new TaskHost(plan, task);
    handle =
        Native.openShuffle(
            new NativeConfig(plan, ShufflePlan.MERGE_MB), job.getNumMapTasks(), host);
  }

  @Override
  public synchronized void waitForResource() throws InterruptedException {
    while (isOutOfMemory && isFetching) {
      wait();
    }
    // This ends a fetcher that a failed shuffle has left running. The local one would only try
    // again.
    if (!isFetching && !isLocal) {
      throw new InterruptedException("the shuffle is over");
    }
  }

  @Override
  public synchronized MapOutput<K, V> reserve(TaskAttemptID map, long size, int fetcher) {
    if (isFetching) {
      memory.expect(size);
    }
    if (!isFetching || !memory.suits(size) || size <= EMPTY) {
      return new Segment(map, size, false);
    }
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (!memory.reserve(size)) {
      isOutOfMemory = isFetching && memory.isBeingFreed() && merger != null;
      if (!isOutOfMemory) {
        return new Segment(map, size, false);
      }
      if (!waitUntil(deadline)) {
        return null;
      }
    }
    return new Segment(map, size, true);
  }

  /** Returns false at once if it is too late, or the thread is interrupted. */
  private boolean waitUntil(long deadline) {
    long nanos = deadline - System.nanoTime();
    try {
      TimeUnit.NANOSECONDS.timedWait(this, nanos);
      return nanos > 0;
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private synchronized boolean isFetching() {
    return isFetching;
  }

  /** The scheduler's lock is held, so this reports nothing itself. */
  private synchronized void commit(Segment segment) {
    if (!isFetching) {
      return;
    }
    mergedOutputs.increment(1);
    try {
      hasTooManyRuns |= Native.commit(handle, segment.number);
      if (segment.isReserved) {
        memory.commit(segment.getSize());
      }
      if (merger == null && failure == null && (hasTooManyRuns || memory.needsMerge())) {
        Thread thread = new EarlyMerger();
        thread.start();
        merger = thread;
      }
    } catch (IOException local) {
      failure = local;
    }
  }

  @Override
  public RawKeyValueIterator close() throws Throwable {
    long start = System.nanoTime();
    synchronized (this) {
      isFetching = false;
      notifyAll();
      while (merger != null) {
        wait();
      }
      if (failure != null) {
        throw failure;
      }
    }
    MergedRecords merged = new MergedRecords(handle, job, user, host.times);
    synchronized (this) {
      memory.repay();
      records = merged;
    }
    host.times.waitedSince(start);
    return merged;
  }

  /** Frees everything, at any time. A fetcher that is still at work finds its segment discarded. */
  void release() {
    Thread running;
    MergedRecords merged;
    synchronized (this) {
      isFetching = false;
      notifyAll();
      running = merger;
      merged = records;
      records = null;
    }
    host.cancel();
    if (merged != null) {
      merged.close();
      host.publishBytes();
      LOG.info("Spillway merged {} map outputs: {}", mergedOutputs.getValue(), host.summary());
    }
    Native.closeShuffle(handle);
    if (running != null) {
      UsersThread.awaitEnd(running);
    }
    synchronized (this) {
      memory.repay();
    }
  }

  /** Merges for as long as memory is filling or runs are too many. */
  private final class EarlyMerger extends UsersThread {
    EarlyMerger() {
      super("spillway-early-merge", user);
    }

    @Override
    void work() {
      try {
        while (mergeOnce()) {
          continue;
        }
      } catch (Throwable thrown) {
        synchronized (NativeMergeManager.this) {
          failure = thrown;
          end();
        }
        shuffle.reportException(thrown);
      }
    }

    private boolean mergeOnce() throws IOException {
      boolean mergesHeld;
      boolean combines;
      synchronized (NativeMergeManager.this) {
        mergesHeld = memory.needsMerge();
        combines = memory.combines();
        if (mergesHeld) {
          memory.beginMerge();
        } else if (hasTooManyRuns && isFetching) {
          hasTooManyRuns = false;
        } else {
          end();
          return false;
        }
      }
      if (mergesHeld) {
        Native.mergeHeld(handle, combines);
        synchronized (NativeMergeManager.this) {
          memory.endMerge();
          wakeFetchers();
        }
      } else {
        Native.mergeSpilled(handle);
      }
      return true;
    }

    private void end() {
      merger = null;
      wakeFetchers();
    }

    private void wakeFetchers() {
      isOutOfMemory = false;
      NativeMergeManager.this.notifyAll();
    }
  }

  /** Hadoop blames the map for any exception from {@code shuffle}, but not for an error. */
  private static final class LocalFailure extends Error {
    private static final long serialVersionUID = 1;

    LocalFailure(Throwable cause) {
      super(cause.getMessage(), cause);
    }
  }

  private final class Segment extends MapOutput<K, V> {
    /** No segment has this number. */
    private static final long NONE = 0;

    boolean isReserved;
    long number = NONE;

    Segment(TaskAttemptID map, long size, boolean isReserved) {
      super(map, size, true);
      this.isReserved = isReserved;
    }

    private boolean isHeld() {
      return isReserved || getSize() <= EMPTY;
    }

    @Override
    public void shuffle(
        MapHost from,
        InputStream in,
        long storedLength,
        long rawLength,
        ShuffleClientMetrics metrics,
        Reporter reporter)
        throws IOException {
      SegmentInput input = new SegmentInput(in, storedLength, javaCodec, job);
      try {
        if (storedLength < 0 || rawLength < 0) {
          throw new StreamCorruptedException("Spillway: the map output has a negative length");
        }
        number =
            Native.fetch(
                handle,
                getMapId().getTaskID().getId(),
                storedLength,
                rawLength,
                isHeld(),
                input,
                input.array);
        metrics.inputBytes(storedLength);
        reporter.progress();
      } catch (IOException | RuntimeException | Error thrown) {
        // The local fetcher never aborts.
        abort();
        if (!isFetching()) {
          // The segment is a duplicate, or the task has failed. Neither is the map's fault.
          if (!isLocal) {
            input.skipRest();
          }
        } else if (input.hasFailed() || thrown instanceof StreamCorruptedException) {
          throw thrown;
        } else {
          throw new LocalFailure(thrown);
        }
      } finally {
        input.release();
      }
    }

    @Override
    public void commit() {
      NativeMergeManager.this.commit(this);
    }

    @Override
    public void abort() {
      Native.abort(handle, number);
      synchronized (NativeMergeManager.this) {
        if (isReserved) {
          memory.unreserve(getSize());
          isReserved = false;
        }
      }
    }

    @Override
    public String getDescription() {
      return isHeld() ? "MEMORY" : "DISK";
    }
  }
}
