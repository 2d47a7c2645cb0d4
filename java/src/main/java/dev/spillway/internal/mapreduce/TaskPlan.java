package dev.spillway.internal.mapreduce;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.engine.NativeConfig;
import dev.spillway.internal.engine.NativeLibrary;
import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** How a job's tasks of one type will run. Making it finds every mistake in the job's settings. */
public final class TaskPlan {
  public final JobConf job;
  public final Settings settings;
  public final RecordTypes types;
  public final KeyOrder order;
  public final CombinerPlan combiner;
  public final CodecPlan codec;
  public final CipherPlan cipher;
  public final NativeConfig config;

  final boolean isMap;

  public TaskPlan(JobConf job, TaskType type) throws IOException {
    this.job = job;
    isMap = type == TaskType.MAP;
    settings = new Settings(job);
    types = new RecordTypes(job.getMapOutputKeyClass(), job.getMapOutputValueClass(), job);
    order = KeyOrder.of(comparator(), settings, types);
    combiner = new CombinerPlan(job, type, types, order);
    codec =
        CodecPlan.of(
            job.getCompressMapOutput() ? job.getMapOutputCompressorClass(DefaultCodec.class) : null,
            job);
    cipher = CipherPlan.of(job, type);
    config = new NativeConfig(order, codec, StockSettings.cores(job, isMap));
    config.combiner = combiner.kind.name();
    config.cipher = cipher.name();
    StockSettings.readSort(job, config);
    if (!isMap) {
      StockSettings.readMerge(job, config);
    }
  }

  private RawComparator<?> comparator() throws IOException {
    if (job.get(MRJobConfig.KEY_COMPARATOR) == null
        && !WritableComparable.class.isAssignableFrom(types.keyClass)) {
      throw new IOException(
          String.format(
              "The map output key class %s is not a WritableComparable, so the job must set %s",
              types.keyClass.getName(), MRJobConfig.KEY_COMPARATOR));
    }
    return job.getOutputKeyComparator();
  }

  /** A map task's memory. */
  public MemoryPlan memory(boolean isInContainer) {
    return new MemoryPlan(settings, MRJobConfig.IO_SORT_MB, config.stockMemoryMb, isInContainer);
  }

  public static void loadLibrary(JobConf job) throws CannotRunNatively {
    NativeLibrary.load(job.getTrimmedStrings(MRConfig.LOCAL_DIR));
  }

  @Override
  public String toString() {
    return "order: "
        + order
        + "; combiner: "
        + combiner
        + "; codec: "
        + codec
        + "; encryption: "
        + cipher;
  }
}
