package dev.spillway.internal.tez;

import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_REPORT_PARTITION_STATS;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_REPORT_PARTITION_STATS_DEFAULT;

import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.JavaSide;
import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.engine.Sorter;
import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.filter.JavaCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.common.TezCommonUtils;
import org.apache.tez.common.TezRuntimeFrameworkConfigs;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.OutputContext;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.api.Partitioner;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration.ReportPartitionStats;
import org.apache.tez.runtime.library.common.TezRuntimeUtils;
import org.apache.tez.runtime.library.common.shuffle.ShuffleUtils;
import org.apache.tez.runtime.library.common.sort.impl.TezSpillRecord;

/** Stands where stock's sorter does, and keeps its counters, statistics and events. */
public final class NativeOutput extends KeyValuesWriter {
  private final OutputContext context;
  private final EdgePlan plan;
  private final EdgeStatus status;
  private final EdgeFiles files;
  private final ReportPartitionStats statistics;
  private final int partitions;
  private final Partitioner partitioner;
  private final TezCounter outputRecords;
  private final TezCounter outputBytes;
  private final Records sorter;

  private NativeOutput(EdgeStatus status, Configuration conf, int partitions, long granted)
      throws IOException {
    this.status = status;
    this.partitions = partitions;
    context = (OutputContext) status.context;
    plan = new EdgePlan(conf, status.settings);
    MemoryPlan memory = StockSettings.readSort(plan, status.settings, partitions, granted);
    files = new EdgeFiles(TezRuntimeUtils.instantiateTaskOutputManager(conf, context), conf);
    statistics =
        ReportPartitionStats.fromString(
            conf.get(
                TEZ_RUNTIME_REPORT_PARTITION_STATS, TEZ_RUNTIME_REPORT_PARTITION_STATS_DEFAULT));
    conf.setInt(TezRuntimeFrameworkConfigs.TEZ_RUNTIME_NUM_EXPECTED_PARTITIONS, partitions);
    partitioner = TezRuntimeUtils.instantiatePartitioner(conf);
    outputRecords = status.counter(TaskCounter.OUTPUT_RECORDS);
    outputBytes = status.counter(TaskCounter.OUTPUT_BYTES);
    JavaSide java = plan.javaSide(status, files);
    if (plan.codec.kind == CodecPlan.Kind.JAVA) {
      java.codec = JavaCodec.of(plan.codec.codecClass, conf);
    }
    status.announce(plan + "; memory: " + memory + "; partitions: " + partitions);
    status.countStart(plan.order, memory);
    // Nothing that may fail comes after this, since nobody could close the sorter.
    sorter = new Records(memory, java);
  }

  /** Returns null if the output stays on stock. */
  public static NativeOutput open(TaskEdge edge, Configuration conf, int partitions, long granted)
      throws IOException {
    if (partitions == 0) {
      return null;
    }
    EdgeStatus status = new EdgeStatus(edge.context, conf);
    try {
      StockSettings.requireServedSort(conf, partitions);
      edge.loadLibrary();
    } catch (CannotRunNatively reason) {
      status.fallBack(reason);
      return null;
    }
    return new NativeOutput(status, conf, partitions, granted);
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    sorter.write(key, value, partitioner.getPartition(key, value, partitions));
    context.notifyProgress();
  }

  @Override
  public void write(Object key, Iterable<Object> values) throws IOException {
    for (Object value : values) {
      write(key, value);
    }
  }

  /** Writes the output, frees all else, and returns the events that tell of it. */
  public List<Event> finish() throws IOException {
    sorter.flush();
    TezSpillRecord index = new TezSpillRecord(files.index, files.fileSystem.getRaw());
    long[] rawSizes = new long[partitions];
    for (int partition = 0; partition < partitions; partition++) {
      rawSizes[partition] = index.getIndex(partition).getRawLength();
      status.counter(TaskCounter.OUTPUT_BYTES_WITH_OVERHEAD).increment(rawSizes[partition]);
    }
    context.getStatisticsReporter().reportDataSize(outputBytes.getValue());
    context.getStatisticsReporter().reportItemsProcessed(outputRecords.getValue());

    List<Event> events = new ArrayList<>();
    Deflater deflater = TezCommonUtils.newBestCompressionDeflater();
    try {
      ShuffleUtils.generateEventOnSpill(
          events,
          /* finalMergeEnabled= */ true,
          /* isLastEvent= */ true,
          context,
          /* spillId= */ 0,
          index,
          partitions,
          plan.config.omitsEmpty,
          context.getUniqueIdentifier(),
          statistics.isEnabled() ? rawSizes : null,
          statistics.isPrecise(),
          plan.conf.get(
              TezConfiguration.TEZ_AM_SHUFFLE_AUXILIARY_SERVICE_ID,
              TezConfiguration.TEZ_AM_SHUFFLE_AUXILIARY_SERVICE_ID_DEFAULT),
          deflater);
    } finally {
      deflater.end();
    }
    return events;
  }

  private final class Records extends Sorter<Object, Object> {
    Records(MemoryPlan memory, JavaSide java) throws IOException {
      super(plan.types, plan.config, memory, java);
    }

    void write(Object key, Object value, int partition) throws IOException {
      add(key, value, partition);
    }

    @Override
    protected void countRecord(int size) {
      outputRecords.increment(1);
      outputBytes.increment(size);
    }

    @Override
    protected void countOutput(long size, String summary) {
      long spilled = status.written.get() - size - files.local(files.index).length();
      status.counter(TaskCounter.OUTPUT_BYTES_PHYSICAL).increment(size);
      status.counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN).increment(spilled);
      status.counter(TaskCounter.ADDITIONAL_SPILL_COUNT).increment(files.spills());
      status.counter(TaskCounter.SHUFFLE_CHUNK_COUNT).setValue(1);
      status.summarize(size + " bytes; " + summary);
    }
  }
}
