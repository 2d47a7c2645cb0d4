package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.JavaSide;
import dev.spillway.internal.engine.TaskStatus;
import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.filter.JavaCodec;
import java.io.IOException;
import java.lang.ref.WeakReference;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.task.reduce.ExceptionReporter;
import org.apache.hadoop.util.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What Spillway uses of a running task: its files, its progress, its counters and its log. */
public final class TaskContext implements TaskStatus {
  /** Each side logs under the name of its plug-in. */
  private static final String MAP_LOG = "dev.spillway.SpillwayCollector";

  private static final String REDUCE_LOG = "dev.spillway.SpillwayShuffle";

  final TaskAttemptID id;
  final MapOutputFile files;
  final Reporter reporter;
  final Progress sortPhase;

  private final TaskPlan plan;

  /** Null in a map task. Native code holds this object, and must keep no reducer's input alive. */
  private WeakReference<ExceptionReporter> shuffle;

  /** Null until the task is known to run natively. */
  private Counter spilledRecords;

  private Counter combineInput;
  private Counter combineOutput;

  public TaskContext(
      TaskPlan plan, TaskAttemptID id, MapOutputFile files, Reporter reporter, Progress sortPhase) {
    this.plan = plan;
    this.id = id;
    this.files = files;
    this.reporter = reporter;
    this.sortPhase = sortPhase;
  }

  static TaskContext of(TaskPlan plan, MapOutputCollector.Context context) {
    MapTask map = context.getMapTask();
    return new TaskContext(
        plan, map.getTaskID(), map.getMapOutputFile(), context.getReporter(), map.getSortPhase());
  }

  static TaskContext of(
      TaskPlan plan, ShuffleConsumerPlugin.Context<?, ?> context, ExceptionReporter shuffle) {
    TaskAttemptID id = TaskAttemptID.downgrade(context.getReduceId());
    TaskContext task =
        new TaskContext(
            plan, id, context.getMapOutputFile(), context.getReporter(), context.getMergePhase());
    task.shuffle = new WeakReference<>(shuffle);
    return task;
  }

  /**
   * Loads the library, or else returns the line that tells of the fallback to stock's {@code part}.
   * It throws if the job allows no fallback.
   */
  String loadOrExplain(String part) throws IOException {
    try {
      TaskPlan.loadLibrary(plan.job);
      return null;
    } catch (CannotRunNatively reason) {
      String message = reason.announce(plan.settings, part);
      log().warn("Spillway {}: {}", BuildStamp.RELEASE, message);
      reporter.setStatus(message);
      return message;
    }
  }

  /** Makes all that native code will call, and with that the job's codec and its comparators. */
  public JavaSide javaSide() throws IOException {
    spilledRecords = counter(TaskCounter.SPILLED_RECORDS);
    combineInput = counter(TaskCounter.COMBINE_INPUT_RECORDS);
    boolean combines = plan.combiner.kind != CombinerPlan.Kind.NONE;
    combineOutput = combines ? counter(TaskCounter.COMBINE_OUTPUT_RECORDS) : new Counter();
    boolean encrypts = plan.cipher != CipherPlan.NONE;
    JavaSide java =
        new JavaSide(plan.types, plan.order, encrypts, this, new TaskFiles(this, plan.job));
    if (plan.combiner.kind == CombinerPlan.Kind.JAVA) {
      java.combiner = JavaCombiner.of(plan, this);
    }
    if (isMap() && plan.codec.kind == CodecPlan.Kind.JAVA) {
      java.codec = JavaCodec.of(plan.codec.codecClass, plan.job);
    }
    if (plan.cipher == CipherPlan.JAVA) {
      java.cipher = JavaCipher.of(plan.job);
    }
    return java;
  }

  Counter counter(TaskCounter name) {
    Counter counter = reporter.getCounter(name);
    return counter != null ? counter : new Counter();
  }

  /** Like {@code increment}, which in Hadoop 3 first searches the counter's name for a suffix. */
  static void add(Counter counter, long amount) {
    counter.setValue(counter.getValue() + amount);
  }

  @Override
  public boolean isMap() {
    return plan.isMap;
  }

  @Override
  public Logger log() {
    return LoggerFactory.getLogger(isMap() ? MAP_LOG : REDUCE_LOG);
  }

  @Override
  public void progress() {
    reporter.progress();
  }

  @Override
  public void fail(Throwable failure) {
    ExceptionReporter running = shuffle.get();
    if (running != null) {
      running.reportException(failure);
    }
  }

  /** Several threads report, and a task's counters take no lock. */
  @Override
  public synchronized void countRecords(long spilled, long summed, long sums) {
    spilledRecords.increment(spilled);
    // A combiner in Java counts for itself, without this lock.
    if (summed > 0 || sums > 0) {
      combineInput.increment(summed);
      combineOutput.increment(sums);
    }
  }

  /** A reducer's last merge is part of its reduce phase. */
  @Override
  public void setMerged(float share) {
    if (isMap()) {
      sortPhase.set(share);
    }
  }

  @Override
  public void count(String name) {
    if (plan.settings.counters) {
      reporter.getCounter(COUNTER_GROUP, name).increment(1);
    }
  }

  @Override
  public void countDetail(String name, long amount) {
    if (plan.settings.allCounters) {
      reporter.getCounter(COUNTER_GROUP, name).increment(amount);
    }
  }
}
