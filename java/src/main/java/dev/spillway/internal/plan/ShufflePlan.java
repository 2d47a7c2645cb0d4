package dev.spillway.internal.plan;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Which segments a reducer holds in memory while it fetches. The page cache holds the rest for
 * free, so only small ones are worth it: merged in batches, they leave the last merge few runs.
 */
public final class ShufflePlan {
  /**
   * The memory of the last merge. It lies beside the heap, all of which is the reducer's by then.
   */
  public static final int MERGE_MB = 12;

  /** The limits that need no loan. */
  private static final long SMALL_MEMORY = 12 << 20;

  private static final long SMALL_SEGMENT = 1 << 20;

  /** The last merge may not be able to take more runs than this at once. */
  private static final int MANY_RUNS = 128;

  private static final long MEMORY_FOR_MANY = 96 << 20;
  private static final int SEGMENTS_PER_MEMORY = 12;

  /** How much memory held segments may take, and which are held. */
  public static final class Limits {
    public final long memory;
    public final long largestSegment;

    /** The committed memory at which a merge starts. */
    public final long mergeAt;

    Limits(long memory, long largestSegment, long mergeAt) {
      this.memory = memory;
      this.largestSegment = largestSegment;
      this.mergeAt = mergeAt;
    }
  }

  public final Limits initial;

  /**
   * What the task turns to when it outgrows the initial limits, if it gets its loan. May be null.
   */
  public final Limits larger;

  public final int loanMb;
  public final int maps;

  /** The task keeps its initial limits while it expects them to leave no more runs than this. */
  public final int bearableRuns;

  /** The size of the held records from which stock's merge runs the combiner. */
  public final long combineAt;

  /** {@code container} is null outside YARN. */
  public ShufflePlan(TaskPlan plan, Container container) {
    JobConf job = plan.job;
    maps = Math.max(1, job.getNumMapTasks());
    long heap = container == null ? Runtime.getRuntime().maxMemory() : container.usableHeap;
    long stock =
        (long)
            (job.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, heap)
                * share(job, MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT, 0.7f));
    long stockSegment =
        Math.min(
            Integer.MAX_VALUE,
            (long) (stock * share(job, MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT, 0.25f)));
    long small = Math.min(stock, SMALL_MEMORY);
    initial = new Limits(small, Math.min(stockSegment, SMALL_SEGMENT), small * 2 / 3);
    if (plan.combiner.kind != CombinerPlan.Kind.NONE) {
      combineAt = (long) (stock * job.getFloat(MRJobConfig.SHUFFLE_MERGE_PERCENT, 0.66f));
      bearableRuns = 0;
      // The combiner's threshold comes first, unless the segments' overhead fills the memory.
      larger = new Limits(stock, stockSegment, stock / 10 * 9);
    } else {
      combineAt = Long.MAX_VALUE;
      bearableRuns = MANY_RUNS;
      long memory = Math.min(stock, MEMORY_FOR_MANY);
      larger =
          maps > MANY_RUNS && memory > small
              ? new Limits(
                  memory, Math.min(stockSegment, memory / SEGMENTS_PER_MEMORY), memory * 2 / 3)
              : null;
    }
    loanMb =
        larger == null || container == null ? 0 : container.loanMb((int) (larger.memory >> 20));
  }

  /** Stock refuses a share outside its range, and Spillway takes the nearest. */
  private static double share(JobConf job, String name, float usual) {
    return Math.max(0, Math.min(1, job.getFloat(name, usual)));
  }

  @Override
  public String toString() {
    String held = (initial.memory >> 20) + " MB for small segments";
    if (larger != null) {
      held +=
          ", or "
              + (larger.memory >> 20)
              + " MB"
              + (loanMb > 0 ? " with " + loanMb + " MB borrowed from the heap" : "");
    }
    return MERGE_MB + " MB for the merge; while fetching, " + held;
  }
}
