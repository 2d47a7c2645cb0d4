package dev.spillway.internal.compare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.RawComparator;

/**
 * Orders batches of keys with the job's comparator. A registered comparator is one object for the
 * whole JVM, so each batch holds its lock.
 */
public final class JavaOrder {
  private final RawComparator<?> comparator;
  private final Ticker ticker;
  private final boolean runsAreSorted;

  /** Made with the first batch, since most tasks never compare in Java. */
  private KeyWindow window;

  private KeySlots slots;
  private KeySorter sorter;

  /** By their numbers. */
  private final Map<Integer, WindowMerge> merges = new HashMap<>();

  /**
   * A map task has sorted its runs itself, but a reducer may get segments that are out of order.
   */
  public JavaOrder(RawComparator<?> comparator, Ticker ticker, boolean runsAreSorted) {
    this.comparator = comparator;

    this.ticker = ticker;
    this.runsAreSorted = runsAreSorted;
  }

  private void load(ByteBuffer keys, ByteBuffer ends) {
    if (sorter == null) {
      window = new KeyWindow();
      slots = new KeySlots(comparator, ticker);
      sorter = new KeySorter(slots);
    }
    window.load(keys, ends);
    slots.examine(window);
  }

  public void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer sorted) throws IOException {
    synchronized (comparator) {
      load(keys, ends);
      sorter.sort(window, KeyWindow.ints(sorted));
    }
  }

  public void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs)
      throws IOException {
    IntBuffer answers = KeyWindow.ints(signs);
    synchronized (comparator) {
      load(keys, ends);
      slots.reserve(2);
      slots.load(0, window, 0);
      for (int key = 1; key < window.count; key++) {
        slots.load(key & 1, window, key);
        answers.put(slots.compare(~key & 1, key & 1));
      }
    }
  }

  public void beginMerge(int number, int runs) {
    synchronized (comparator) {
      if (!merges.containsKey(number)) {
        merges.put(number, new WindowMerge(new KeySlots(comparator, ticker), runsAreSorted));
      }
      merges.get(number).begin(runs);
    }
  }

  public int merge(ByteBuffer keys, ByteBuffer ends, ByteBuffer winners, int number, int run)
      throws IOException {
    IntBuffer answers = KeyWindow.ints(winners);
    synchronized (comparator) {
      merges.get(number).feed(run, keys, ends, answers);
    }
    return answers.position();
  }
}
