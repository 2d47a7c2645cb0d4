package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.engine.Sorter;
import java.io.IOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;

/** Stands where stock's {@code MapOutputBuffer} does, and keeps its counters. */
public final class NativeCollector<K, V> extends Sorter<K, V> implements MapOutputCollector<K, V> {
  private final TaskContext task;
  private final Reporter reporter;
  private final Counter outputRecords;
  private final Counter outputBytes;

  /** Nothing that may fail comes after the sorter has opened, since nobody could close it. */
  private NativeCollector(
      TaskPlan plan, MemoryPlan memory, TaskContext task, Counter records, Counter bytes)
      throws IOException {
    super(plan.types, plan.config, memory, task.javaSide());
    this.task = task;
    reporter = task.reporter;
    outputRecords = records;
    outputBytes = bytes;
  }

  public static <K, V> NativeCollector<K, V> of(TaskPlan plan, MemoryPlan memory, TaskContext task)
      throws IOException {
    plan.config.aesKey = plan.cipher.nativeKey();
    Counter records = task.counter(TaskCounter.MAP_OUTPUT_RECORDS);
    Counter bytes = task.counter(TaskCounter.MAP_OUTPUT_BYTES);
    return new NativeCollector<>(plan, memory, task, records, bytes);
  }

  /** Returns a collector that is ready for records: stock's, if the task must fall back. */
  public static <K, V> MapOutputCollector<K, V> open(Context context)
      throws IOException, ClassNotFoundException {
    TaskPlan plan = new TaskPlan(context.getJobConf(), TaskType.MAP);
    TaskContext task = TaskContext.of(plan, context);
    String fallback = task.loadOrExplain("collector");
    if (fallback != null) {
      MapOutputCollector<K, V> stock = new Fallback<>(task, fallback);
      stock.init(context);
      task.count("FALLBACK_TASKS");
      return stock;
    }
    MemoryPlan memory = plan.memory(MemoryPlan.isInContainer());
    NativeCollector<K, V> collector = of(plan, memory, task);
    try {
      announce(plan, memory, task);
    } catch (RuntimeException | Error failure) {
      // Hadoop closes no collector whose init has failed.
      collector.close();
      throw failure;
    }
    return collector;
  }

  private static void announce(TaskPlan plan, MemoryPlan memory, TaskContext task) {
    task.count("NATIVE_TASKS");
    task.countStart(plan.order, memory);
    String line = "Spillway {}: {}; memory: {}; partitions: {}";
    task.log().info(line, BuildStamp.RELEASE, plan, memory, plan.config.partitions);
  }

  @Override
  public void init(Context context) {
    throw new UnsupportedOperationException("the collector is open already");
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException {
    reporter.progress();
    add(key, value, partition);
  }

  @Override
  protected void countRecord(int size) {
    TaskContext.add(outputBytes, size);
    TaskContext.add(outputRecords, 1);
  }

  @Override
  protected void countOutput(long size, String summary) {
    task.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).increment(size);
    task.sortPhase.complete();
    String line = "Spillway collected {} records, and wrote an output of {} bytes: {}";
    task.log().info(line, outputRecords.getValue(), size, summary);
  }

  private static final class Fallback<K, V> extends MapTask.MapOutputBuffer<K, V> {
    private final TaskContext task;
    private final String status;

    Fallback(TaskContext task, String status) {
      this.task = task;
      this.status = status;
    }

    @Override
    public void flush() throws IOException, ClassNotFoundException, InterruptedException {
      // The mapper may have set a status of its own since.
      task.reporter.setStatus(status);
      super.flush();
    }
  }
}
