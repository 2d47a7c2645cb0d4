package dev.spillway;

import dev.spillway.internal.plan.CodecPlan;
import dev.spillway.internal.plan.ShufflePlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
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
 * several threads, and at the end it gives the reducer their merge. It decides nothing.
 */
final class NativeMergeManager<K, V> implements MergeManager<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(TaskContext.REDUCE_LOG);

  /** No segment has this number. */
  private static final long NONE = 0;

  private final JobConf job;
  private final boolean isLocal;
  private final ExceptionReporter shuffle;
  private final Counter mergedOutputs;

  /** Null unless the job's codec runs in Java. */
  private final CompressionCodec javaCodec;

  private final UserGroupInformation user = UserGroupInformation.getCurrentUser();
  private final TaskHost host;
  private final long handle;

  /** The last one that was started. This and the fields below are guarded by this object's lock. */
  private Thread merger;

  private volatile boolean isFetching = true;
  private Throwable failure;
  private MergedRecords records;

  NativeMergeManager(
      ShuffleConsumerPlugin.Context<?, ?> context,
      TaskPlan plan,
      TaskContext task,
      ExceptionReporter shuffle)
      throws IOException {
    job = plan.job;
    isLocal = context.getLocalMapFiles() != null;
    this.shuffle = shuffle;
    mergedOutputs = context.getMergedMapOutputsCounter();
    javaCodec = plan.codec.kind == CodecPlan.Kind.JAVA ? context.getCodec() : null;
    task.files.setConf(job);
    host = new TaskHost(plan, task);
    handle = Native.openShuffle(NativeConfig.ofReducer(plan), new ShufflePlan(job), host);
  }

  @Override
  public void waitForResource() throws InterruptedException {
    while (isFetching && !Native.awaitRoom(handle)) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    // This ends a fetcher that a failed shuffle has left running. The local one would only try
    // again.
    if (!isFetching && !isLocal) {
      throw new InterruptedException("the shuffle is over");
    }
  }

  @Override
  public MapOutput<K, V> reserve(TaskAttemptID map, long size, int fetcher) throws IOException {
    try {
      long number = Native.reserve(handle, size);
      return number == NONE ? null : new Segment(map, size, number);
    } catch (IOException thrown) {
      if (isFetching) {
        throw new IOException("Spillway cannot take a map output", causeOf(thrown));
      }
      return new Segment(map, size, NONE);
    }
  }

  /** After a failure, the native side only says that it is closed. */
  private synchronized Throwable causeOf(IOException thrown) {
    return failure == null ? thrown : failure;
  }

  /** The scheduler's lock is held, so this reports nothing itself. */
  private synchronized void commit(Segment segment) {
    if (!isFetching) {
      return;
    }
    mergedOutputs.increment(1);
    try {
      if (Native.commit(handle, segment.number)) {
        merger = new EarlyMerger();
        merger.start();
      }
    } catch (IOException | OutOfMemoryError local) {
      fail(local);
    }
  }

  /** The next {@link #reserve}, or else {@link #close}, then throws. */
  private synchronized void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
    Native.closeShuffle(handle);
  }

  @Override
  public RawKeyValueIterator close() throws Throwable {
    long start = System.nanoTime();
    synchronized (this) {
      isFetching = false;
    }
    MergedRecords merged;
    try {
      merged = new MergedRecords(handle, job, user, host.times);
    } catch (IOException thrown) {
      throw causeOf(thrown);
    }
    synchronized (this) {
      records = merged;
    }
    host.times.waitedSince(start);
    return merged;
  }

  /**
   * Frees everything, at any time and on any number of threads. A fetcher that is still at work
   * finds its segment discarded.
   */
  void release() {
    Thread running;
    MergedRecords merged;
    synchronized (this) {
      isFetching = false;
      running = merger;
      merged = records;
    }
    host.cancel();
    if (merged != null) {
      // No thread may free the native side while another is still closing the reducer's input,
      // which
      // waits for the chunk that the reducer is copying.
      merged.close();
    }
    Native.closeShuffle(handle);
    if (running != null) {
      UsersThread.awaitEnd(running);
    }
    synchronized (this) {
      if (records != null) {
        records = null;
        host.publishBytes();
        LOG.info("Spillway merged {} map outputs: {}", mergedOutputs.getValue(), host.summary());
      }
    }
  }

  private final class EarlyMerger extends UsersThread {
    EarlyMerger() {
      super("spillway-early-merge", user);
    }

    @Override
    void work() {
      try {
        Native.mergeEarly(handle);
      } catch (Throwable thrown) {
        shuffle.reportException(thrown);
        isFetching = false;
        fail(thrown);
      }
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
    final long number;

    Segment(TaskAttemptID map, long size, long number) {
      super(map, size, true);
      this.number = number;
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
        int map = getMapId().getTaskID().getId();
        Native.fetch(handle, number, map, storedLength, rawLength, input, input.array);
        metrics.inputBytes(storedLength);
        reporter.progress();
      } catch (IOException | RuntimeException | Error thrown) {
        // The local fetcher never aborts.
        abort();
        if (!isFetching) {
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
    }

    @Override
    public String getDescription() {
      return "Spillway";
    }
  }
}
