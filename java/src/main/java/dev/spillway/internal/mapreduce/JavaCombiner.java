package dev.spillway.internal.mapreduce;

import dev.spillway.internal.compare.LockingComparator;
import dev.spillway.internal.engine.Combiner;
import dev.spillway.internal.record.KeyGroups;
import dev.spillway.internal.record.SortedRecords;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs the job's combiner, of either API, a new instance for each partition. */
final class JavaCombiner<K, V> extends Combiner<K, V> {
  final JobConf job;
  final TaskContext task;
  final Output output = new Output();

  private final CombinerPlan plan;
  private final Class<K> keyClass;
  private final Class<V> valueClass;
  private final RawComparator<K> grouping;
  private final Counter inputRecords;
  private final Counter outputRecords;

  @SuppressWarnings("unchecked")
  private JavaCombiner(TaskPlan taskPlan, TaskContext task) {
    super(taskPlan.types, taskPlan.combiner.isOldApi);
    this.task = task;
    job = taskPlan.job;
    plan = taskPlan.combiner;
    keyClass = (Class<K>) types.keyClass;
    valueClass = (Class<V>) types.valueClass;
    RawComparator<K> comparator = job.getCombinerKeyGroupingComparator();
    boolean isShared = comparator == taskPlan.order.comparator && taskPlan.order.hasState;
    grouping = isShared ? new LockingComparator<>(comparator) : comparator;
    inputRecords = task.counter(TaskCounter.COMBINE_INPUT_RECORDS);
    outputRecords = task.counter(TaskCounter.COMBINE_OUTPUT_RECORDS);
  }

  static Combiner<?, ?> of(TaskPlan plan, TaskContext task) {
    return new JavaCombiner<>(plan, task);
  }

  @Override
  protected void run() throws IOException {
    try {
      if (plan.isOldApi) {
        runOldApi();
      } else {
        runNewApi();
      }
    } catch (InterruptedException interrupt) {
      throw interrupted(interrupt);
    }
  }

  @Override
  protected void countOutput() {
    task.progress();
    TaskContext.add(outputRecords, 1);
  }

  static IOException interrupted(InterruptedException interrupt) {
    Thread.currentThread().interrupt();
    return (IOException)
        new InterruptedIOException("Spillway: the combiner was interrupted").initCause(interrupt);
  }

  @SuppressWarnings("unchecked")
  private void runOldApi() throws IOException {
    try (org.apache.hadoop.mapred.Reducer<K, V, K, V> combiner =
        (org.apache.hadoop.mapred.Reducer<K, V, K, V>)
            ReflectionUtils.newInstance(plan.combinerClass, job)) {
      GroupIterator<K, V> values = new GroupIterator<>(this, new RawRecords(input));
      // In a reducer, stock gives the combiner a reporter that counts nothing.
      Reporter reporter = task.isMap() ? task.reporter : Reporter.NULL;
      for (; values.more(); values.nextKey()) {
        combiner.reduce(values.getKey(), values, output, reporter);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private void runNewApi() throws IOException, InterruptedException {
    Reducer<K, V, K, V> combiner =
        (Reducer<K, V, K, V>) ReflectionUtils.newInstance(plan.combinerClass, job);
    WrappedReducer<K, V, K, V> wrapper = new WrappedReducer<>();
    if (plan.groupsIdenticalKeys) {
      KeyGroups<K, V> groups = new KeyGroups<>(input, types);
      combiner.run(wrapper.getReducerContext(new GroupsContext<>(this, groups)));
      inputRecords.increment(groups.recordsRead());
    } else {
      combiner.run(wrapper.getReducerContext(hadoopContext(input)));
    }
  }

  ReduceContext<K, V, K, V> hadoopContext(SortedRecords records)
      throws IOException, InterruptedException {
    return new ReduceContextImpl<>(
        job,
        task.id,
        new RawRecords(records),
        null,
        inputRecords,
        output,
        null,
        (StatusReporter) task.reporter,
        grouping,
        keyClass,
        valueClass);
  }

  final class Output extends RecordWriter<K, V> implements OutputCollector<K, V> {
    @Override
    public void collect(K key, V value) throws IOException {
      emit(key, value);
    }

    @Override
    public void write(K key, V value) throws IOException {
      emit(key, value);
    }

    @Override
    public void close(TaskAttemptContext context) {}
  }

  /** Makes the public methods of Hadoop's iterator callable: their own class is not public. */
  private static final class GroupIterator<K, V> extends Task.CombineValuesIterator<K, V> {
    GroupIterator(JavaCombiner<K, V> combiner, RawKeyValueIterator records) throws IOException {
      super(
          records,
          combiner.grouping,
          combiner.keyClass,
          combiner.valueClass,
          combiner.job,
          combiner.task.reporter,
          combiner.inputRecords);
    }
  }
}
