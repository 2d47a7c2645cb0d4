package dev.spillway.internal.combine;

import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.plan.CombinerPlan;
import dev.spillway.internal.record.RecordTypes;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs the job's combiner, a new instance for each partition. */
public final class JavaCombiner<K, V> {
  final JobConf job;
  final TaskContext task;
  final CombineStream<K, V> stream;

  private final CombinerPlan plan;
  private final RecordTypes types;
  private final Class<K> keyClass;
  private final Class<V> valueClass;
  private final RawComparator<K> grouping;
  private final Counter inputRecords;

  @SuppressWarnings("unchecked")
  public JavaCombiner(
      JobConf job,
      CombinerPlan plan,
      RecordTypes types,
      KeyOrder order,
      TaskContext task,
      CombineStream.Calls calls) {
    this.job = job;
    this.plan = plan;
    this.task = task;
    this.types = types;
    keyClass = (Class<K>) types.keyClass;
    valueClass = (Class<V>) types.valueClass;
    RawComparator<K> comparator = job.getCombinerKeyGroupingComparator();
    boolean isShared = comparator == order.comparator && order.hasState;
    grouping = isShared ? new Locking<>(comparator) : comparator;
    inputRecords = task.counter(TaskCounter.COMBINE_INPUT_RECORDS);
    stream = new CombineStream<>(types, plan.isOldApi, task, calls);
  }

  public void combine(long nativeStream) throws IOException {
    stream.attach(nativeStream);
    try {
      if (plan.isOldApi) {
        runOldApi();
      } else {
        runNewApi();
      }
      stream.pushOutput();
    } catch (InterruptedException interrupt) {
      throw interrupted(interrupt);
    } finally {
      stream.detach();
    }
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
      GroupIterator<K, V> values = new GroupIterator<>(this);
      // In a reducer, stock gives the combiner a reporter that counts nothing.
      Reporter reporter = task.isMap ? task.reporter : Reporter.NULL;
      for (; values.more(); values.nextKey()) {
        combiner.reduce(values.getKey(), values, stream, reporter);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private void runNewApi() throws IOException, InterruptedException {
    Reducer<K, V, K, V> combiner =
        (Reducer<K, V, K, V>) ReflectionUtils.newInstance(plan.combinerClass, job);
    WrappedReducer<K, V, K, V> wrapper = new WrappedReducer<>();
    if (plan.groupsIdenticalKeys) {
      KeyGroups<K, V> groups = new KeyGroups<>(stream.input, types, inputRecords);
      combiner.run(wrapper.getReducerContext(new GroupsContext<>(this, groups)));
      groups.count();
    } else {
      combiner.run(wrapper.getReducerContext(hadoopContext(stream)));
    }
  }

  ReduceContext<K, V, K, V> hadoopContext(RawKeyValueIterator input)
      throws IOException, InterruptedException {
    return new ReduceContextImpl<>(
        job,
        task.id,
        input,
        null,
        inputRecords,
        stream,
        null,
        (StatusReporter) task.reporter,
        grouping,
        keyClass,
        valueClass);
  }

  /** Makes the public methods of Hadoop's iterator callable: their own class is not public. */
  private static final class GroupIterator<K, V> extends Task.CombineValuesIterator<K, V> {
    GroupIterator(JavaCombiner<K, V> combiner) throws IOException {
      super(
          combiner.stream,
          combiner.grouping,
          combiner.keyClass,
          combiner.valueClass,
          combiner.job,
          combiner.task.reporter,
          combiner.inputRecords);
    }
  }

  private static final class Locking<K> implements RawComparator<K> {
    private final RawComparator<K> shared;

    Locking(RawComparator<K> shared) {
      this.shared = shared;
    }

    @Override
    public int compare(K first, K second) {
      synchronized (shared) {
        return shared.compare(first, second);
      }
    }

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      synchronized (shared) {
        return shared.compare(b1, s1, l1, b2, s2, l2);
      }
    }
  }
}
