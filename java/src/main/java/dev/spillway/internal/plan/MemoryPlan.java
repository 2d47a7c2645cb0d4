package dev.spillway.internal.plan;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.key.KeyOrder;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The buffer's size. Stock's buffer is inside the heap and ours is beside it, so what the container
 * has no room for is borrowed from the heap.
 */
public final class MemoryPlan {
  /** With less, a task would spill so often that stock's full buffer is the better choice. */
  private static final int MIN_CAPPED_MB = 16;

  /** The heap's half of the comparator's share in {@code src/collector/budget.rs}. */
  private static final int BUFFER_MB_PER_COMPARATOR_MB = 16;

  private static final int MAX_COMPARATOR_MB = 8;

  public final int bufferMb;
  public final int loanMb;

  /** Whether the container holds the buffer below what the job asks for. */
  public final boolean isCapped;

  /** Null if it has no say. */
  private final Container container;

  private final TaskPlan task;
  private final String origin;

  private MemoryPlan(
      TaskPlan task,
      int bufferMb,
      int loanMb,
      boolean isCapped,
      Container container,
      String origin) {
    this.task = task;
    this.bufferMb = bufferMb;
    this.loanMb = loanMb;
    this.isCapped = isCapped;
    this.container = container;
    this.origin = origin;
  }

  /** {@code container} is null outside YARN. */
  public static MemoryPlan of(TaskPlan task, Container container) {
    Settings settings = task.settings;
    boolean comparesInHeap = task.order.source != KeyOrder.Source.EXACT;
    if (settings.bufferMb > 0) {
      return new MemoryPlan(task, settings.bufferMb, 0, false, null, Settings.BUFFER_MB);
    }
    int wantedMb = settings.sortMb;
    int inHeapMb =
        comparesInHeap ? Math.min(wantedMb / BUFFER_MB_PER_COMPARATOR_MB, MAX_COMPARATOR_MB) : 0;
    int loanMb = container == null ? 0 : container.loanMb(wantedMb - inHeapMb);
    String origin =
        loanMb == 0 ? "" : ", with " + loanMb + " MB borrowed from the heap in " + container;
    MemoryPlan plan =
        new MemoryPlan(task, wantedMb, loanMb, false, container, MRJobConfig.IO_SORT_MB + origin);
    return loanMb > 0 && loanMb >= container.heapMb ? plan.withoutLoan() : plan;
  }

  /** The plan for a heap that does not lend. */
  public MemoryPlan withoutLoan() {
    return new MemoryPlan(
        task,
        container.roomMb(),
        0,
        true,
        container,
        "the room in " + container + ", since the heap cannot lend " + loanMb + " MB");
  }

  public void requireRoom() throws CannotRunNatively {
    if (isCapped && bufferMb < MIN_CAPPED_MB) {
      throw new CannotRunNatively("the buffer would be only " + this + "; " + advice());
    }
  }

  public String advice() {
    int wantedMb = task.settings.sortMb;
    return "for all "
        + wantedMb
        + " MB, use "
        + container.settingsWithRoomFor(wantedMb, task.job)
        + "; or, if the mapper leaves that much of its heap untouched, -D "
        + Settings.BUFFER_MB
        + "="
        + wantedMb;
  }

  @Override
  public String toString() {
    return bufferMb + " MB (" + origin + ")";
  }
}
