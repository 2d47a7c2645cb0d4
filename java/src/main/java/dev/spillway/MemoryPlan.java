package dev.spillway;

import org.apache.hadoop.mapreduce.MRJobConfig;

/** The buffer's size. Stock's buffer is inside the heap, but ours must fit beside it. */
final class MemoryPlan {
  /**
   * What a task's JVM keeps resident beyond its heap, and Spillway beyond its buffer: a fixed part,
   * and the garbage collector's tables. {@code docs/settings.md} has the measurement.
   */
  private static final int RESERVE_MB = 120;

  private static final int HEAP_MB_PER_RESERVE_MB = 20;

  /** With less, a task would spill so often that stock's full buffer is the better choice. */
  private static final int MIN_CAPPED_MB = 16;

  final int bufferMb;

  /** The container, if it holds the buffer below what the job asks for; else null. */
  final Container cappedBy;

  private final String origin;

  private MemoryPlan(int bufferMb, String origin, Container cappedBy) {
    this.bufferMb = bufferMb;
    this.origin = origin;
    this.cappedBy = cappedBy;
  }

  static MemoryPlan of(Settings settings, Container container) {
    if (settings.bufferMb > 0) {
      return new MemoryPlan(settings.bufferMb, Settings.BUFFER_MB, null);
    }
    if (container != null) {
      int reserveMb = RESERVE_MB + container.heapMb / HEAP_MB_PER_RESERVE_MB;
      int roomMb = Math.max(0, container.sizeMb - container.heapMb - reserveMb);
      if (roomMb < settings.sortMb) {
        String origin =
            "a container of "
                + container.sizeMb
                + " MB, less "
                + container.heapMb
                + " MB of heap and "
                + reserveMb
                + " MB for the JVM";
        return new MemoryPlan(roomMb, origin, container);
      }
    }
    return new MemoryPlan(settings.sortMb, MRJobConfig.IO_SORT_MB, null);
  }

  void requireRoom() throws CannotRunNatively {
    if (cappedBy != null && bufferMb < MIN_CAPPED_MB) {
      throw new CannotRunNatively("the buffer would be only " + this + "; " + advice());
    }
  }

  String advice() {
    return "lower -Xmx, raise " + cappedBy.sizeSetting + " or set " + Settings.BUFFER_MB;
  }

  @Override
  public String toString() {
    return bufferMb + " MB (" + origin + ")";
  }
}
