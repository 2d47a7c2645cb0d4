package dev.spillway.internal.tez;

import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_COMBINE_MIN_SPILLS;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_EMPTY_PARTITION_INFO_VIA_EVENTS_ENABLED;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_ENABLE_FINAL_MERGE_IN_OUTPUT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_INPUT_POST_MERGE_BUFFER_PERCENT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_MB;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_PIPELINED_SHUFFLE_ENABLED;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_FETCH_BUFFER_PERCENT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_FETCH_BUFFER_PERCENT_DEFAULT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_MEMORY_LIMIT_PERCENT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_MEMORY_LIMIT_PERCENT_DEFAULT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_MERGE_PERCENT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_MERGE_PERCENT_DEFAULT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SORTER_CLASS;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SORTER_CLASS_DEFAULT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SORT_SPILL_PERCENT;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_SORT_SPILL_PERCENT_DEFAULT;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.engine.NativeConfig;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.runtime.library.common.Constants;

/** Reads the settings of Tez's own sorters and merge. */
public final class StockSettings {
  private StockSettings() {}

  /** Throws if an output with these settings must stay on stock. */
  public static void requireServedSort(Configuration conf, int partitions)
      throws CannotRunNatively {
    if (conf.getBoolean(TEZ_RUNTIME_PIPELINED_SHUFFLE_ENABLED, false)) {
      throw new CannotRunNatively(TEZ_RUNTIME_PIPELINED_SHUFFLE_ENABLED + " is true");
    }
    if (!conf.getBoolean(TEZ_RUNTIME_ENABLE_FINAL_MERGE_IN_OUTPUT, true)) {
      throw new CannotRunNatively(TEZ_RUNTIME_ENABLE_FINAL_MERGE_IN_OUTPUT + " is false");
    }
    if (partitions > NativeConfig.MAX_PARTITIONS) {
      throw new CannotRunNatively("it has over " + NativeConfig.MAX_PARTITIONS + " partitions");
    }
  }

  static MemoryPlan readSort(EdgePlan plan, Settings settings, int partitions, long granted)
      throws IOException {
    Configuration conf = plan.conf;
    NativeConfig config = plan.config;
    String sorter =
        Settings.constant(conf, TEZ_RUNTIME_SORTER_CLASS, TEZ_RUNTIME_SORTER_CLASS_DEFAULT);
    boolean isLegacy = sorter.equals("LEGACY");
    if (!isLegacy && !sorter.equals("PIPELINED")) {
      throw Settings.invalid(conf, TEZ_RUNTIME_SORTER_CLASS, "PIPELINED or LEGACY");
    }
    config.partitions = partitions;
    config.stockMemoryMb = (int) Math.max(1, Math.min(granted >> 20, Settings.MAX_BUFFER_MB));
    // The pipelined sorter fills its buffer. It sorts on other threads, but combines on the task's.
    config.spillShare =
        isLegacy
            ? Settings.share(
                conf, TEZ_RUNTIME_SORT_SPILL_PERCENT, TEZ_RUNTIME_SORT_SPILL_PERCENT_DEFAULT)
            : 1;
    config.spillsAside = isLegacy || plan.combiner == null;
    config.minSpillsForCombine = Math.max(0, conf.getInt(TEZ_RUNTIME_COMBINE_MIN_SPILLS, 3));
    config.omitsEmpty = conf.getBoolean(TEZ_RUNTIME_EMPTY_PARTITION_INFO_VIA_EVENTS_ENABLED, true);
    String origin = "what Tez grants of " + TEZ_RUNTIME_IO_SORT_MB;
    return new MemoryPlan(settings, origin, config.stockMemoryMb, MemoryPlan.isInContainer());
  }

  /** Stock's shuffle has checked these. The task has {@code total} bytes for all of its parts. */
  static void readMerge(EdgePlan plan, int sources, long total, long granted) {
    Configuration conf = plan.conf;
    NativeConfig config = plan.config;
    float share =
        conf.getFloat(
            TEZ_RUNTIME_SHUFFLE_FETCH_BUFFER_PERCENT,
            TEZ_RUNTIME_SHUFFLE_FETCH_BUFFER_PERCENT_DEFAULT);
    float kept = total * conf.getFloat(TEZ_RUNTIME_INPUT_POST_MERGE_BUFFER_PERCENT, 0);
    config.maps = sources;
    config.heap =
        Math.min(granted, conf.getLong(Constants.TEZ_RUNTIME_TASK_MEMORY, (long) (total * share)));
    config.inputShare = 1;
    config.keptShare = kept / Math.max(1, config.heap);
    config.segmentShare =
        conf.getFloat(
            TEZ_RUNTIME_SHUFFLE_MEMORY_LIMIT_PERCENT,
            TEZ_RUNTIME_SHUFFLE_MEMORY_LIMIT_PERCENT_DEFAULT);
    config.mergeShare =
        conf.getFloat(TEZ_RUNTIME_SHUFFLE_MERGE_PERCENT, TEZ_RUNTIME_SHUFFLE_MERGE_PERCENT_DEFAULT);
  }
}
