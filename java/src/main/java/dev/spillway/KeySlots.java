package dev.spillway;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** Keys made ready for many comparisons, each in a numbered slot. */
abstract class KeySlots {
  /** A slow comparator must not look like a hung task. */
  private static final int COMPARISONS_PER_TICK = 32;

  private final TaskHost host;
  private int comparisons;
  private int[] ages = new int[0];

  private KeySlots(TaskHost host) {
    this.host = host;
  }

  static KeySlots of(RawComparator<?> comparator, TaskHost host) {
    return deserializesKeys(comparator)
        ? new Deserialized((WritableComparator) comparator, host)
        : new Raw(comparator, host);
  }

  /** Whether its raw comparison is the inherited one, which reads both keys and compares those. */
  static boolean deserializesKeys(RawComparator<?> comparator) {
    try {
      Class<?> bytes = byte[].class;
      return comparator
              .getClass()
              .getMethod("compare", bytes, int.class, int.class, bytes, int.class, int.class)
              .getDeclaringClass()
          == WritableComparator.class;
    } catch (NoSuchMethodException impossible) {
      throw new AssertionError(impossible);
    }
  }

  final void reserve(int slots) {
    if (slots > ages.length) {
      ages = new int[slots];
      grow(slots);
    }
  }

  abstract void grow(int slots);

  /** The window must not change while the slot is in use. */
  final void load(int slot, KeyWindow window, int key, int age) throws IOException {
    ages[slot] = age;
    read(slot, window, key);
  }

  abstract void read(int slot, KeyWindow window, int key) throws IOException;

  abstract int compareLoaded(int first, int second);

  final int compare(int first, int second) throws IOException {
    if (++comparisons % COMPARISONS_PER_TICK == 0) {
      host.tick();
    }
    return compareLoaded(first, second);
  }

  /** Of equal keys, the one with the lower age goes first. */
  final boolean precedes(int first, int second) throws IOException {
    int sign = compare(first, second);
    return sign < 0 || sign == 0 && ages[first] < ages[second];
  }

  private static final class Raw extends KeySlots {
    private final RawComparator<?> comparator;
    private byte[][] arrays = new byte[0][];
    private int[] starts = new int[0];
    private int[] lengths = new int[0];

    Raw(RawComparator<?> comparator, TaskHost host) {
      super(host);
      this.comparator = comparator;
    }

    @Override
    void grow(int slots) {
      arrays = new byte[slots][];
      starts = new int[slots];
      lengths = new int[slots];
    }

    @Override
    void read(int slot, KeyWindow window, int key) {
      // Storing a reference costs the garbage collector's barrier.
      if (arrays[slot] != window.bytes) {
        arrays[slot] = window.bytes;
      }
      starts[slot] = window.starts[key];
      lengths[slot] = window.starts[key + 1] - window.starts[key];
    }

    @Override
    int compareLoaded(int first, int second) {
      return comparator.compare(
          arrays[first],
          starts[first],
          lengths[first],
          arrays[second],
          starts[second],
          lengths[second]);
    }
  }

  /** Reads a key once for all its comparisons, where the comparator would read it for each. */
  private static final class Deserialized extends KeySlots {
    /**
     * A Writable keeps the storage of its largest value, so one that held this much is replaced.
     */
    private static final int LARGE_KEY = 1 << 10;

    private final WritableComparator comparator;
    private final DataInputBuffer in = new DataInputBuffer();
    private WritableComparable<?>[] keys = new WritableComparable<?>[0];
    private boolean[] reusable = new boolean[0];

    Deserialized(WritableComparator comparator, TaskHost host) {
      super(host);
      this.comparator = comparator;
    }

    @Override
    void grow(int slots) {
      keys = Arrays.copyOf(keys, slots);
      reusable = Arrays.copyOf(reusable, slots);
    }

    @Override
    void read(int slot, KeyWindow window, int key) throws IOException {
      if (!reusable[slot]) {
        keys[slot] = comparator.newKey();
      }
      int length = window.starts[key + 1] - window.starts[key];
      reusable[slot] = length < LARGE_KEY;
      in.reset(window.bytes, window.starts[key], length);
      keys[slot].readFields(in);
    }

    @Override
    int compareLoaded(int first, int second) {
      return comparator.compare(keys[first], keys[second]);
    }
  }
}
