package dev.spillway;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.plan.CannotRunNatively;
import dev.spillway.internal.plan.MemoryPlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.TaskType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Buffers, sorts, spills and merges a map task's output in native code. Name this class in {@code
 * mapreduce.job.map.output.collector.class}.
 *
 * <p>A task that cannot run natively runs on Hadoop's own collector, unless {@code
 * spillway.fallback} is false.
 *
 * @param <K> the map output key
 * @param <V> the map output value
 */
public class SpillwayCollector<K, V> implements MapOutputCollector<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(SpillwayCollector.class);

  private MapOutputCollector<K, V> delegate;

  /** Null unless the task has fallen back. */
  private Runnable showFallback;

  /** Hadoop makes one for each map task, and then calls {@link #init}. */
  public SpillwayCollector() {}

  @Override
  public void init(Context context) throws IOException, ClassNotFoundException {
    JobConf job = context.getJobConf();
    TaskPlan plan = new TaskPlan(job, TaskType.MAP);
    MemoryPlan memory = new MemoryPlan(plan.settings, MemoryPlan.isInContainer());
    TaskContext task = new TaskContext(context, plan.settings);
    try {
      NativeLibrary.load(job);
    } catch (CannotRunNatively reason) {
      fallBack(context, task, plan.settings, reason);
      return;
    }
    NativeCollector<K, V> collector = new NativeCollector<>(plan, memory, task);
    try {
      announce(plan, memory, task);
    } catch (RuntimeException | Error failure) {
      // Hadoop closes no collector whose init has failed.
      collector.close();
      throw failure;
    }
    delegate = collector;
  }

  private static void announce(TaskPlan plan, MemoryPlan memory, TaskContext task) {
    task.count(TaskContext.NATIVE_TASKS);
    task.countDetail("REDUCED_BUFFER_TASKS", memory.bufferMb < plan.settings.sortMb ? 1 : 0);
    if (plan.order.source == KeyOrder.Source.JAVA) {
      task.count(TaskContext.JAVA_ORDER_TASKS);
    }
    LOG.info(
        "Spillway {}: {}; memory: {}; partitions: {}",
        BuildStamp.VALUE,
        plan,
        memory,
        plan.settings.partitions);
  }

  private void fallBack(
      Context context, TaskContext task, Settings settings, CannotRunNatively reason)
      throws IOException, ClassNotFoundException {
    String message = reason.announce(settings, "collector");
    LOG.warn(message);
    showFallback = () -> task.reporter.setStatus(message);
    showFallback.run();
    delegate = new MapTask.MapOutputBuffer<>();
    delegate.init(context);
    task.count(TaskContext.FALLBACK_TASKS);
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException, InterruptedException {
    delegate.collect(key, value, partition);
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    if (showFallback != null) {
      // The mapper may have set a status of its own since.
      showFallback.run();
    }
    delegate.flush();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (delegate != null) {
      delegate.close();
    }
  }
}
