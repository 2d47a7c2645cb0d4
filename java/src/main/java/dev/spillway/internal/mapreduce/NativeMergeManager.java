package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.Merger;
import dev.spillway.internal.engine.SegmentInput;
import dev.spillway.internal.filter.CodecPlan;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin.Context;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.reduce.ExceptionReporter;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.slf4j.Logger;

/**
 * Stands where stock's {@code MergeManagerImpl} does: Hadoop's fetchers hand it segments, on
 * several threads, and at the end it gives the reducer their merge. It decides nothing.
 */
public final class NativeMergeManager<K, V> implements MergeManager<K, V> {
  private final JobConf job;
  private final Logger log;
  private final boolean isLocal;
  private final Counter mergedOutputs;

  /** Null unless the job's codec runs in Java. */
  private final CompressionCodec javaCodec;

  private final Merger merger;
  private volatile boolean isFetching = true;

  private NativeMergeManager(Context<?, ?> context, TaskPlan plan, TaskContext task)
      throws IOException {
    job = plan.job;
    log = task.log();
    isLocal = context.getLocalMapFiles() != null;
    mergedOutputs = context.getMergedMapOutputsCounter();
    javaCodec = plan.codec.kind == CodecPlan.Kind.JAVA ? context.getCodec() : null;
    task.files.setConf(job);
    merger = new Merger(plan.config, task.javaSide());
    try {
      task.count("NATIVE_REDUCES");
      log.info("Spillway {}: {}", BuildStamp.RELEASE, plan);
    } catch (RuntimeException | Error failure) {
      // Hadoop closes no plug-in whose init has failed.
      merger.close();
      throw failure;
    }
  }

  /** Returns null if the task must fall back. */
  public static <K, V> NativeMergeManager<K, V> open(
      Context<?, ?> context, ExceptionReporter shuffle) throws IOException {
    TaskPlan plan = new TaskPlan(context.getJobConf(), TaskType.REDUCE);
    TaskContext task = TaskContext.of(plan, context, shuffle);
    if (task.loadOrExplain("merge") != null) {
      task.count("FALLBACK_REDUCES");
      return null;
    }
    return new NativeMergeManager<>(context, plan, task);
  }

  @Override
  public void waitForResource() throws InterruptedException {
    while (isFetching && !merger.awaitRoom()) {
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
      long number = merger.reserve(size);
      return number == Merger.NO_SEGMENT ? null : new Segment(map, size, number);
    } catch (IOException thrown) {
      if (isFetching) {
        throw thrown;
      }
      return new Segment(map, size, Merger.NO_SEGMENT);
    }
  }

  @Override
  public RawKeyValueIterator close() throws IOException, InterruptedException {
    isFetching = false;
    return ReducerInput.of(merger, job);
  }

  /** Frees everything. A fetcher that is still at work finds its segment discarded. */
  public void release() {
    isFetching = false;
    String summary = merger.close();
    if (summary != null) {
      log.info("Spillway merged {} map outputs: {}", mergedOutputs.getValue(), summary);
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
    private final long number;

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
      SegmentInput input =
          javaCodec == null
              ? new SegmentInput(in, storedLength)
              : JavaCodecInput.of(in, storedLength, javaCodec, job);
      try {
        merger.fetch(number, getMapId().getTaskID().getId(), rawLength, input);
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

    /** A task's counters take no lock, but the scheduler holds its own here. */
    @Override
    public void commit() {
      try {
        if (isFetching) {
          mergedOutputs.increment(1);
          merger.commit(number);
        }
      } catch (IOException closed) {
        log.debug("A map output has come after the end of its task", closed);
      }
    }

    @Override
    public void abort() {
      merger.abort(number);
    }

    @Override
    public String getDescription() {
      return "Spillway";
    }
  }
}
