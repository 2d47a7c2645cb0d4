package dev.spillway.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock that costs one atomic instruction where {@code synchronized} costs two, each of which
 * takes as long as serializing a record. Its holder wakes nobody, so one waiter polls.
 */
final class CollectLock {
  private static final int YIELDS = 64;
  private static final long POLL_NANOS = 100_000;

  private final AtomicInteger taken = new AtomicInteger();

  /** Not reentrant. */
  void lock() {
    if (!taken.compareAndSet(0, 1)) {
      await();
    }
  }

  private synchronized void await() {
    for (int yields = 0; !taken.compareAndSet(0, 1); ) {
      if (yields < YIELDS) {
        yields++;
        Thread.yield();
      } else {
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
  }

  void unlock() {
    taken.lazySet(0);
  }
}
