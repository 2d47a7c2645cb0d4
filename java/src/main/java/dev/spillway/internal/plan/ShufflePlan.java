package dev.spillway.internal.plan;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The settings of stock's merge. {@code src/bridge/config.rs} reads these fields by name. */
public final class ShufflePlan {
  final int maps;
  final long heap;
  final float inputShare;
  final float segmentShare;
  final float mergeShare;
  final float keptShare;

  public ShufflePlan(JobConf job) {
    maps = job.getNumMapTasks();
    heap = job.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, Runtime.getRuntime().maxMemory());
    inputShare = job.getFloat(MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT, 0.7f);
    segmentShare = job.getFloat(MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT, 0.25f);
    mergeShare = job.getFloat(MRJobConfig.SHUFFLE_MERGE_PERCENT, 0.66f);
    keptShare = job.getFloat(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, 0);
  }
}
