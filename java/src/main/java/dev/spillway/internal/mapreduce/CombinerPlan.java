package dev.spillway.internal.mapreduce;

import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** Where the job's combiner runs. */
public final class CombinerPlan {
  /** {@code src/bridge/config.rs} knows these names. */
  public enum Kind {
    NONE,
    INT_SUM,
    LONG_SUM,
    JAVA
  }

  public final Kind kind;

  /** Null if there is none. */
  public final Class<?> combinerClass;

  public final boolean isOldApi;

  /** Whether a group is just the keys with the same bytes. */
  public final boolean groupsIdenticalKeys;

  CombinerPlan(JobConf job, TaskType type, RecordTypes types, KeyOrder order) {
    isOldApi = job.getCombinerClass() != null;
    // On the reduce side, stock knows only the old API's combiner.
    boolean isMap = type == TaskType.MAP;
    combinerClass =
        isOldApi || !isMap
            ? job.getCombinerClass()
            : job.getClass(MRJobConfig.COMBINE_CLASS_ATTR, null);
    groupsIdenticalKeys =
        !order.hasTies && job.get(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS) == null;
    boolean maySum = isMap && groupsIdenticalKeys && types.valueIsWritable;
    if (combinerClass == null) {
      kind = Kind.NONE;
    } else {
      kind = maySum ? nativeSum(combinerClass.getName(), types.valueClass) : Kind.JAVA;
    }
  }

  private static Kind nativeSum(String combiner, Class<?> valueClass) {
    switch (combiner) {
      case "org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer":
        return valueClass == IntWritable.class ? Kind.INT_SUM : Kind.JAVA;
      case "org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer":
      case "org.apache.hadoop.mapred.lib.LongSumReducer":
        return valueClass == LongWritable.class ? Kind.LONG_SUM : Kind.JAVA;
      default:
        return Kind.JAVA;
    }
  }

  @Override
  public String toString() {
    if (kind == Kind.NONE) {
      return "none";
    }
    return (kind == Kind.JAVA ? "in Java, by " : "native, as ") + combinerClass.getName();
  }
}
