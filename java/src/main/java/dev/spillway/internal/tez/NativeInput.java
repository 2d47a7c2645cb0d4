package dev.spillway.internal.tez;

import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.MergedRecords;
import dev.spillway.internal.engine.Merger;
import dev.spillway.internal.filter.CodecPlan;
import java.io.IOException;
import java.lang.reflect.Field;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Progress;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.runtime.api.InputContext;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.MergeManager;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.Shuffle;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;
import org.apache.tez.runtime.library.common.task.local.output.TezTaskOutputFiles;

/**
 * Stands where the merge of stock's shuffle does. The fetchers' segments reach its merger through a
 * {@link SegmentAllocator}, so the shuffle only ever closes it, and nothing inherited runs.
 */
public final class NativeInput extends MergeManager {
  private final EdgePlan plan;
  private final EdgeStatus status;
  private final Merger merger;

  /** It gets no segment, but has threads to stop. */
  private final MergeManager stock;

  private NativeInput(EdgePlan plan, EdgeStatus status, EdgeFiles files, MergeManager stock)
      throws IOException {
    super(
        plan.conf,
        files.fileSystem,
        null,
        (InputContext) status.context,
        null,
        null,
        null,
        null,
        null,
        Long.MAX_VALUE,
        null,
        false,
        0);
    this.plan = plan;
    this.status = status;
    this.stock = stock;
    merger = new Merger(plan.config, plan.javaSide(status, files));
  }

  /** Takes over a shuffle that has had no event yet, unless the input must stay on stock. */
  public static void serve(
      TaskEdge edge, Configuration conf, Shuffle shuffle, int sources, long granted)
      throws IOException {
    EdgeStatus status = new EdgeStatus(edge.context, conf);
    EdgePlan plan = new EdgePlan(conf, status.settings);
    StockSettings.readMerge(plan, sources, edge.context.getTotalMemoryAvailableToTask(), granted);
    try {
      if (plan.codec.kind == CodecPlan.Kind.JAVA) {
        throw new CannotRunNatively("its codec runs " + plan.codec);
      }
      edge.loadLibrary();
      takeOver(shuffle, plan, status);
      status.announce(plan.toString());
    } catch (ReflectiveOperationException changed) {
      status.fallBack(TaskEdge.differs(changed));
    } catch (CannotRunNatively reason) {
      status.fallBack(reason);
    }
  }

  private static void takeOver(Shuffle shuffle, EdgePlan plan, EdgeStatus status)
      throws IOException, ReflectiveOperationException {
    TezTaskOutputFiles places =
        new TezTaskOutputFiles(
            plan.conf, status.context.getUniqueIdentifier(), status.context.getDagIdentifier());
    EdgeFiles files = new EdgeFiles(places, plan.conf);
    // All private parts are found before the first is changed.
    SegmentAllocator allocator = new SegmentAllocator(shuffle, status, files, places, plan.conf);
    Field merge = Private.field(Shuffle.class, "merger");
    NativeInput input = new NativeInput(plan, status, files, (MergeManager) merge.get(shuffle));
    merge.set(shuffle, input);
    allocator.serve(input.merger);
  }

  /**
   * The shuffle calls this once it has all segments, and again without {@code merges} when the
   * input is closed or has failed. A fetcher that is still at work then finds its segment
   * discarded.
   */
  @Override
  public TezRawKeyValueIterator close(boolean merges) throws Throwable {
    if (!merges) {
      release();
    }
    stock.close(false);
    String grouping = TezRuntimeConfiguration.TEZ_RUNTIME_KEY_SECONDARY_COMPARATOR_CLASS;
    return merges ? new Merged(merger.merge(plan.conf.get(grouping) != null, false)) : null;
  }

  private void release() {
    String summary = merger.close();
    status.counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN).increment(status.written.get());
    if (summary != null) {
      status.summarize(summary);
    }
  }

  private final class Merged extends RawRecords {
    private final MergedRecords merged;

    /** Tez reads this for each record, which need not take a lock. */
    private final Progress progress =
        new Progress() {
          @Override
          public float getProgress() {
            // The size of a file's records is not known beforehand, so the file's own bytes count.
            return status.merged > 0 && !merged.hasEnded() ? status.merged : merged.shareRead();
          }

          @Override
          public float get() {
            return getProgress();
          }
        };

    Merged(MergedRecords merged) {
      super(merged.input, plan.order);
      this.merged = merged;
    }

    @Override
    public Progress getProgress() {
      return progress;
    }

    @Override
    public void close() {
      merged.close();
    }
  }
}
