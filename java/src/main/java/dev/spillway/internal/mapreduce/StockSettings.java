package dev.spillway.internal.mapreduce;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.NativeConfig;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Reads the settings of stock's sort and merge, as strictly as stock does. */
final class StockSettings {
  private static final String SPILL_LIMIT = "mapreduce.task.spill.files.count.limit";

  private StockSettings() {}

  static void readSort(JobConf job, NativeConfig config) throws IOException {
    config.partitions =
        Settings.integer(job, MRJobConfig.NUM_REDUCES, 1, 1, NativeConfig.MAX_PARTITIONS);
    config.stockMemoryMb =
        Settings.integer(job, MRJobConfig.IO_SORT_MB, 100, 1, Settings.MAX_BUFFER_MB);
    config.spillShare = Settings.share(job, MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.8f);
    config.mergeFactor = Math.max(2, Settings.integer(job, MRJobConfig.IO_SORT_FACTOR, 10));
    config.minSpillsForCombine =
        Math.max(0, Settings.integer(job, MRJobConfig.MAP_COMBINE_MIN_SPILLS, 3));
    config.spillLimit =
        hasSpillLimit() ? Settings.integer(job, SPILL_LIMIT, -1, -1, Integer.MAX_VALUE) : -1;
    config.setPermissions(job);
  }

  static void readMerge(JobConf job, NativeConfig config) {
    config.maps = job.getNumMapTasks();
    config.heap =
        job.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, Runtime.getRuntime().maxMemory());
    config.inputShare = job.getFloat(MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT, 0.7f);
    config.segmentShare = job.getFloat(MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT, 0.25f);
    config.mergeShare = job.getFloat(MRJobConfig.SHUFFLE_MERGE_PERCENT, 0.66f);
    config.keptShare = job.getFloat(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, 0);
  }

  /** What the task has asked YARN for. */
  static int cores(JobConf job, boolean isMap) {
    String side = isMap ? "mapreduce.map." : "mapreduce.reduce.";
    int asked = Settings.forgiving(job, side + "cpu.vcores", 1, 1, Integer.MAX_VALUE);
    return Settings.forgiving(job, side + "resource.vcores", asked, 1, Integer.MAX_VALUE);
  }

  /** Older releases of Hadoop ignore the setting. */
  private static boolean hasSpillLimit() {
    try {
      return MRJobConfig.class.getField("SPILL_FILES_COUNT_LIMIT") != null;
    } catch (NoSuchFieldException older) {
      return false;
    }
  }
}
