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
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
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
  private final Counter mergedOutputs;

  /** Null unless the job's codec runs in Java. */
  private final CompressionCodec javaCodec;

  private final TaskHost host;
  private final long handle;

  private volatile boolean isFetching = true;
  private volatile MergedRecords records;

  NativeMergeManager(
      ShuffleConsumerPlugin.Context<?, ?> context,
      TaskPlan plan,
      TaskContext task)
      throws IOException {
    job = plan.job;
    isLocal = context.getLocalMapFiles() != null;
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
        throw thrown;
      }
      return new Segment(map, size, NONE);
    }
  }

  /** A task's counters take no lock, but the scheduler holds its own here. */
  private void commit(long segment) {
    try {
      if (isFetching) {
        mergedOutputs.increment(1);
        Native.commit(handle, segment);
      }
    } catch (IOException closed) {
      LOG.debug("A map output has come after the end of its task", closed);
    }
  }

  @Override
  public RawKeyValueIterator close() throws IOException {
    long start = System.nanoTime();
    isFetching = false;
    MergedRecords merged = new MergedRecords(handle, job, host);
    records = merged;
    host.times.waitedSince(start);
    return merged;
  }

  /**
   * Frees everything, at any time and on any number of threads. A fetcher that is still at work finds
   * its segment discarded.
   */
  synchronized void release() {
    isFetching = false;
    host.cancel();
    MergedRecords merged = records;
    records = null;
    if (merged != null) {
      // This waits for the chunk that the reducer is copying.
      merged.close();
      host.publishBytes();
      LOG.info("Spillway merged {} map outputs: {}", mergedOutputs.getValue(), host.summary());
    }
    Native.closeShuffle(handle);
    host.workers.stop();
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
      NativeMergeManager.this.commit(number);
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
