package dev.spillway.internal.compare;

import org.apache.hadoop.io.RawComparator;

/** Takes turns with {@link JavaOrder} at a comparator that keeps state. */
public final class LockingComparator<K> implements RawComparator<K> {
  private final RawComparator<K> shared;

  public LockingComparator(RawComparator<K> shared) {
    this.shared = shared;
  }

  @Override
  public int compare(K first, K second) {
    synchronized (shared) {
      return shared.compare(first, second);
    }
  }

  @Override
  public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
    synchronized (shared) {
      return shared.compare(b1, s1, l1, b2, s2, l2);
    }
  }
}
