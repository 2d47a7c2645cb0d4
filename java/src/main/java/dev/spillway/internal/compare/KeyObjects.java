package dev.spillway.internal.compare;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Reads a key once for all its comparisons, where the comparator would read it for each. That is
 * right only for a key that comparing does not change, so keys are examined as they come.
 */
final class KeyObjects {
  /** A Writable keeps the storage of its largest value, so one that held this much is replaced. */
  private static final int LARGE_KEY = 1 << 10;

  /** The first keys are all examined, and after them one in so many. */
  private static final int FIRST_EXAMINED = 16;

  private static final int EXAMINED_EVERY = 512;

  /** An object may take this much, and this multiple of its serialized size. */
  private static final int OBJECT_BYTES = 1 << 10;

  private static final int OBJECT_GROWTH = 8;

  private final WritableComparator comparator;
  private final KeyInput in = new KeyInput();

  /** Made once a key has needed the class that stock gives it. */
  private DataInputBuffer stocksInput;

  private final PlainData plainData = new PlainData();
  private WritableComparable<?>[] keys = new WritableComparable<?>[0];
  private boolean[] reusable = new boolean[0];
  private long examined;
  private int untilExamined;

  private KeyObjects(WritableComparator comparator) {
    this.comparator = comparator;
  }

  /**
   * Returns null unless the comparator's raw method is the inherited one, which reads both keys.
   */
  static KeyObjects of(RawComparator<?> comparator) {
    if (!inheritsRawMethod(comparator)) {
      return null;
    }
    // The comparator's own two keys may have been made under another configuration than new ones
    // get.
    Class<?> keyClass = ((WritableComparator) comparator).getKeyClass();
    boolean isConfigured =
        keyClass == null
            || Configurable.class.isAssignableFrom(keyClass)
            || isJobConfigurable(keyClass);
    return isConfigured ? null : new KeyObjects((WritableComparator) comparator);
  }

  /** Goes by the name, as Hadoop does, since only a job of MapReduce need have that interface. */
  private static boolean isJobConfigurable(Class<?> type) {
    for (Class<?> implemented : type.getInterfaces()) {
      if (isJobConfigurable(implemented)) {
        return true;
      }
    }
    return type.getName().equals("org.apache.hadoop.mapred.JobConfigurable")
        || type.getSuperclass() != null && isJobConfigurable(type.getSuperclass());
  }

  private static boolean inheritsRawMethod(RawComparator<?> comparator) {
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

  void grow(int slots) {
    keys = Arrays.copyOf(keys, slots);
    reusable = Arrays.copyOf(reusable, slots);
  }

  /**
   * Examines some of the keys, and returns false if these keys must be compared as in stock after
   * all. This is apart from {@link #read} so that the JIT compiler does not inline it into every
   * loop.
   */
  boolean mayKeep(KeyWindow window) {
    int key = untilExamined;
    while (key < window.count) {
      if (!mayBeKept(window, key)) {
        return false;
      }
      key += ++examined < FIRST_EXAMINED ? 1 : EXAMINED_EVERY;
    }
    untilExamined = key - window.count;
    return true;
  }

  void read(int slot, KeyWindow window, int key) throws IOException {
    if (!reusable[slot]) {
      keys[slot] = comparator.newKey();
    }
    reusable[slot] = window.length(key) < LARGE_KEY;
    readInto(keys[slot], window, key);
  }

  int compare(int first, int second) {
    return comparator.compare(keys[first], keys[second]);
  }

  private WritableComparable<?> readInto(WritableComparable<?> object, KeyWindow window, int key)
      throws IOException {
    if (stocksInput == null) {
      try {
        in.reset(window.bytes, window.starts[key], window.length(key));
        object.readFields(in);
        return object;
      } catch (ClassCastException | UnsupportedOperationException needsStocks) {
        stocksInput = new DataInputBuffer();
      }
    }
    stocksInput.reset(window.bytes, window.starts[key], window.length(key));
    object.readFields(stocksInput);
    return object;
  }

  /**
   * Whether the key is small, plain data that gives stock's answers however often it is asked. A
   * comparison with its own copy reaches all of its fields.
   */
  private boolean mayBeKept(KeyWindow window, int key) {
    int other = key > 0 ? key - 1 : window.count - 1;
    try {
      WritableComparable<?> object = readInto(comparator.newKey(), window, key);
      if (!plainData.fits(object, OBJECT_BYTES + (long) OBJECT_GROWTH * window.length(key))) {
        return false;
      }
      WritableComparable<?> copy = readInto(comparator.newKey(), window, key);
      WritableComparable<?> neighbour = readInto(comparator.newKey(), window, other);
      int withCopy = asInStock(window, key, key);
      int withNeighbour = asInStock(window, key, other);
      int fromNeighbour = asInStock(window, other, key);
      for (int round = 0; round < 2; round++) {
        if (Integer.signum(comparator.compare(object, copy)) != withCopy
            || Integer.signum(comparator.compare(object, neighbour)) != withNeighbour
            || Integer.signum(comparator.compare(neighbour, copy)) != fromNeighbour) {
          return false;
        }
      }
      return true;
    } catch (IOException | RuntimeException | LinkageError forTheSortToMeet) {
      return false;
    }
  }

  private int asInStock(KeyWindow window, int first, int second) {
    byte[] bytes = window.bytes;
    return Integer.signum(
        comparator.compare(
            bytes,
            window.starts[first],
            window.length(first),
            bytes,
            window.starts[second],
            window.length(second)));
  }
}
