package dev.spillway.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes the arrays that native code borrows. It keeps none, so the loan ends when the library lets
 * go of them, at the latest when the task's handle is closed.
 */
final class HeapLoan {
  /** Leaves an array with its header just short of a power of two. */
  private static final int HEADER = 64;

  private static final int LEAST_PIECE = 1 << 20;
  private static final int LARGEST_PIECE = 32 << 20;

  /**
   * G1 cuts the heap into no fewer regions than this. An array that fills whole regions wastes no
   * room and is never copied.
   */
  private static final int REGIONS = 1024;

  /** This part of the heap stays free for garbage, which no collector can do without. */
  private static final int RESERVED_PART = 16;

  private final AtomicInteger shortages = new AtomicInteger();

  /**
   * Returns null unless the heap has {@code headroom} to spare beside the array. Trying would not
   * do: {@code -XX:+ExitOnOutOfMemoryError} makes even an error that is caught fatal.
   */
  byte[] lend(long headroom) {
    long heap = Runtime.getRuntime().maxMemory();
    long piece = Math.min(Math.max(Long.highestOneBit(heap / REGIONS), LEAST_PIECE), LARGEST_PIECE);
    long needed = piece + headroom + Math.max(heap / RESERVED_PART, 4 * piece);
    if (free() < needed && needed < heap && isTimeToCollect()) {
      System.gc();
    }
    return free() < needed ? null : new byte[(int) piece - HEADER];
  }

  /** Garbage counts as used. */
  private static long free() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }

  /** A heap that is really full is collected ever more seldom: at shortage 1, 4, 16 and so on. */
  private boolean isTimeToCollect() {
    int count = shortages.incrementAndGet();
    return Integer.bitCount(count) == 1 && Integer.numberOfTrailingZeros(count) % 2 == 0;
  }
}
