package dev.spillway.internal.tez;

import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.MergedRecords;
import dev.spillway.internal.engine.Merger;
import dev.spillway.internal.filter.CodecPlan;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Progress;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.dag.api.TezException;
import org.apache.tez.runtime.api.TaskContext;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.Shuffle;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;
import org.apache.tez.runtime.library.common.task.local.output.TezTaskOutputFiles;

/** Merges what the fetchers of stock's shuffle bring, in place of that shuffle's own merge. */
public final class NativeInput {
  private final EdgePlan plan;
  private final EdgeStatus status;
  private final Shuffle shuffle;
  private final Merger merger;

  /** Null until the last merge has begun. */
  private volatile TezRawKeyValueIterator records;

  private NativeInput(EdgePlan plan, EdgeStatus status, Shuffle shuffle)
      throws IOException, CannotRunNatively {
    this.plan = plan;
    this.status = status;
    this.shuffle = shuffle;
    TaskContext context = status.context;
    TezTaskOutputFiles places =
        new TezTaskOutputFiles(
            plan.conf, context.getUniqueIdentifier(), context.getDagIdentifier());
    EdgeFiles files = new EdgeFiles(places, plan.conf);
    merger = new Merger(plan.config, plan.javaSide(status, files));
    try {
      new SegmentAllocator(merger, status, files, places, plan.conf).serve(shuffle);
      status.announce(plan.toString());
    } catch (ReflectiveOperationException changed) {
      merger.close();
      throw TaskEdge.differs(changed);
    } catch (RuntimeException | Error failure) {
      merger.close();
      throw failure;
    }
  }

  /** Returns null if the input stays on stock. The shuffle must have had no event yet. */
  public static NativeInput open(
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
      return new NativeInput(plan, status, shuffle);
    } catch (CannotRunNatively reason) {
      status.fallBack(reason);
      return null;
    }
  }

  /** Waits for all segments, and begins the last merge unless that has begun. */
  public synchronized void beginMerge() throws IOException, InterruptedException, TezException {
    shuffle.waitForInput();
    if (records == null) {
      String grouping = TezRuntimeConfiguration.TEZ_RUNTIME_KEY_SECONDARY_COMPARATOR_CLASS;
      long start = System.currentTimeMillis();
      records = new Merged(merger.merge(plan.conf.get(grouping) != null, false));
      status.counter(TaskCounter.MERGE_PHASE_TIME).increment(System.currentTimeMillis() - start);
    }
  }

  public TezRawKeyValueIterator records() {
    return records;
  }

  /** Frees everything. A fetcher that is still at work finds its segment discarded. */
  public void close() {
    String summary = merger.close();
    status
        .counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN)
        .increment(status.written.getAndSet(0));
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
            // A file's size before decoding is known, and an array's only once it is read.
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
