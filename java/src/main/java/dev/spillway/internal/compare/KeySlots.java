package dev.spillway.internal.compare;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;

/** Keys made ready for many comparisons, each in a numbered slot. */
final class KeySlots {
  /** A slow comparator must not look like a hung task. */
  private static final int COMPARISONS_PER_TICK = 32;

  private final RawComparator<?> comparator;
  private final Ticker ticker;
  private int comparisons;
  private byte[][] arrays = new byte[0][];
  private int[] starts = new int[0];
  private int[] lengths = new int[0];

  /** Null where the comparator gets the bytes, as in stock. That can begin at any key. */
  private KeyObjects objects;

  KeySlots(RawComparator<?> comparator, Ticker ticker) {
    this.comparator = comparator;
    this.ticker = ticker;
    objects = KeyObjects.of(comparator);
  }

  /** Empties the slots if it must add some. */
  void reserve(int slots) {
    if (slots > starts.length) {
      arrays = new byte[slots][];
      starts = new int[slots];
      lengths = new int[slots];
      if (objects != null) {
        objects.grow(slots);
      }
    }
  }

  /** Each window passes here before any of its keys is loaded. */
  void examine(KeyWindow window) {

    if (objects != null && !objects.mayKeep(window)) {
      objects = null;
    }
  }

  /** The window must not change while the slot is in use. */
  void load(int slot, KeyWindow window, int key) throws IOException {
    // Storing a reference costs the garbage collector's barrier.
    if (arrays[slot] != window.bytes) {
      arrays[slot] = window.bytes;
    }
    starts[slot] = window.starts[key];
    lengths[slot] = window.length(key);
    if (objects != null) {
      objects.read(slot, window, key);
    }
  }

  int compare(int first, int second) throws IOException {
    if (++comparisons % COMPARISONS_PER_TICK == 0) {
      ticker.tick();
    }
    if (objects != null) {
      return objects.compare(first, second);
    }
    return comparator.compare(
        arrays[first],
        starts[first],
        lengths[first],
        arrays[second],
        starts[second],
        lengths[second]);
  }
}
