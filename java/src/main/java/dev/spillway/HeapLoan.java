package dev.spillway;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/**
 * Memory that native code borrows from the heap's share of the container. It is an array like
 * stock's buffer, but one that is never written, and whose pages go back to the system. So the heap
 * has that much less room, and the process that much less resident memory.
 */
final class HeapLoan {
  /**
   * The first try gives the pages back, and the next confirms it, unless the array moved between.
   */
  private static final int TRIES = 4;

  private static final int MAX_ARRAY_MB = 2047;
  private static final long RENEWAL_NANOS = 20_000_000;

  private volatile byte[][] arrays;
  private volatile Thread renewer;

  /** Returns false if the heap has no such room, or if its pages stay resident. */
  boolean borrow(int megabytes) {
    if ((long) megabytes << 20 > Runtime.getRuntime().maxMemory()) {
      return false;
    }
    try {
      byte[][] made = new byte[(megabytes + MAX_ARRAY_MB - 1) / MAX_ARRAY_MB][];
      for (int index = 0; index < made.length; index++) {
        made[index] = new byte[Math.min(MAX_ARRAY_MB, megabytes - index * MAX_ARRAY_MB) << 20];
      }
      arrays = made;
    } catch (OutOfMemoryError nothingToLend) {
      return false;
    }
    for (int tried = 0; tried < TRIES; tried++) {
      if (renew()) {
        startRenewing();
        return true;
      }
    }
    repay();
    return false;
  }

  /** A garbage collector that moves the array makes it resident again. */
  private void startRenewing() {
    renewer =
        new Thread("spillway-loan") {
          @Override
          public void run() {
            while (arrays != null) {
              renew();
              LockSupport.parkNanos(RENEWAL_NANOS);
            }
          }
        };
    renewer.setDaemon(true);
    renewer.start();
  }

  /** Returns whether the pages were out. */
  private boolean renew() {
    byte[][] lent = arrays;
    boolean wereOut = lent != null;
    try {
      for (int index = 0; lent != null && index < lent.length; index++) {
        wereOut &= Native.vacate(lent[index]);
      }
      return wereOut;
    } catch (IOException | OutOfMemoryError notPinned) {
      return false;
    }
  }

  void repay() {
    arrays = null;
    LockSupport.unpark(renewer);
  }
}
