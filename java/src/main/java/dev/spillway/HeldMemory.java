package dev.spillway;

import dev.spillway.internal.plan.ShufflePlan;

/**
 * The accounts of the segments that a reducer holds in memory. It takes no lock of its own. A
 * request is refused only while a merge is freeing memory, so the shuffle cannot stall on it.
 */
final class HeldMemory {
  /** What merging a segment takes beside its bytes: this, and a copy of up to one chunk. */
  private static final int OVERHEAD = 8 << 10;

  private static final int CHUNK = 128 << 10;

  private final ShufflePlan plan;
  private final HeapLoan loan = new HeapLoan();
  private ShufflePlan.Limits limits;
  private boolean mayGrow;

  /** The segments so far, and the runs that they come to within the initial limits. */
  private long segments;

  private double runs;

  /** All that has been reserved and not freed. */
  private long used;

  /** What has been committed since the last merge began: its memory, and its own size. */
  private long committed;

  private long committedSize;

  /** What the running merge will free. */
  private long merging;

  HeldMemory(ShufflePlan plan) {
    this.plan = plan;
    limits = plan.initial;
    mayGrow = plan.larger != null;
  }

  private static long costOf(long size) {
    return size + Math.min(size, CHUNK) + OVERHEAD;
  }

  /** Counts a segment, an empty one too, and turns to the larger limits if it shows the need. */
  void expect(long size) {
    segments++;
    runs += size <= limits.largestSegment ? (double) costOf(size) / limits.mergeAt : 1;
    if (mayGrow
        && runs / segments * plan.maps > plan.bearableRuns
        && size <= plan.larger.largestSegment
        && (size > limits.largestSegment || used + costOf(size) >= limits.mergeAt)) {
      mayGrow = false;
      if (plan.loanMb == 0 || loan.borrow(plan.loanMb)) {
        limits = plan.larger;
      }
    }
  }

  /** Whether a segment of this size is one to hold. */
  boolean suits(long size) {
    return size <= limits.largestSegment;
  }

  /** Returns whether there is room. */
  boolean reserve(long size) {
    boolean fits = used + costOf(size) <= limits.memory;
    used += fits ? costOf(size) : 0;
    return fits;
  }

  void unreserve(long size) {
    used -= costOf(size);
  }

  void commit(long size) {
    committed += costOf(size);
    committedSize += size;
  }

  boolean needsMerge() {
    return committed > 0 && (committed >= limits.mergeAt || combines());
  }

  /** Whether stock would run the combiner on what has been committed. */
  boolean combines() {
    return committedSize >= plan.combineAt;
  }

  boolean isBeingFreed() {
    return merging > 0 || needsMerge();
  }

  void beginMerge() {
    merging = committed;
    committed = 0;
    committedSize = 0;
  }

  void endMerge() {
    used -= merging;
    merging = 0;
  }

  void repay() {
    mayGrow = false;
    loan.repay();
  }
}
