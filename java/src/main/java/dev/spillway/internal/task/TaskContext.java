package dev.spillway.internal.task;

import dev.spillway.internal.conf.Settings;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;

/** What Spillway uses of its task. */
public final class TaskContext {
  public static final String NATIVE_TASKS = "NATIVE_TASKS";
  public static final String FALLBACK_TASKS = "FALLBACK_TASKS";
  public static final String JAVA_ORDER_TASKS = "JAVA_ORDER_TASKS";
  public static final String NATIVE_REDUCES = "NATIVE_REDUCES";
  public static final String FALLBACK_REDUCES = "FALLBACK_REDUCES";

  /** Each side logs under the name of its plug-in. */
  public static final String MAP_LOG = "dev.spillway.SpillwayCollector";

  public static final String REDUCE_LOG = "dev.spillway.SpillwayShuffle";

  private static final String COUNTER_GROUP = "Spillway";

  public final boolean isMap;
  public final TaskAttemptID id;
  public final MapOutputFile files;
  public final Reporter reporter;
  public final Progress sortPhase;
  private final boolean countsTasks;
  private final boolean countsDetails;

  public TaskContext(MapOutputCollector.Context context, Settings settings) {
    isMap = true;
    id = context.getMapTask().getTaskID();
    files = context.getMapTask().getMapOutputFile();
    reporter = context.getReporter();
    sortPhase = context.getMapTask().getSortPhase();
    countsTasks = settings.counters;
    countsDetails = settings.allCounters;
  }

  public TaskContext(ShuffleConsumerPlugin.Context<?, ?> context, Settings settings) {
    isMap = false;
    id = TaskAttemptID.downgrade(context.getReduceId());
    files = context.getMapOutputFile();
    reporter = context.getReporter();
    sortPhase = context.getMergePhase();
    countsTasks = settings.counters;
    countsDetails = settings.allCounters;
  }

  /** A map task that belongs to no job, and reports to nobody. */
  public TaskContext(MapOutputFile files) {
    isMap = true;
    id = new TaskAttemptID();
    this.files = files;
    reporter = Reporter.NULL;
    sortPhase = new Progress();
    countsTasks = false;
    countsDetails = false;
  }

  public Counters.Counter counter(TaskCounter name) {
    Counters.Counter counter = reporter.getCounter(name);
    return counter != null ? counter : new Counters.Counter();
  }

  /** Like {@code increment}, which in Hadoop 3 first searches the counter's name for a suffix. */
  public static void add(Counters.Counter counter, long amount) {
    counter.setValue(counter.getValue() + amount);
  }

  /** Counts this task in one of Spillway's own counters. */
  public void count(String name) {
    if (countsTasks) {
      reporter.getCounter(COUNTER_GROUP, name).increment(1);
    }
  }

  /** Adds to a counter that a job has only with {@code spillway.counters=all}. */
  public void countDetail(String name, long amount) {
    if (countsDetails) {
      reporter.getCounter(COUNTER_GROUP, name).increment(amount);
    }
  }
}
