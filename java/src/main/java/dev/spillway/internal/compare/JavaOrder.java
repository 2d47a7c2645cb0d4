package dev.spillway.internal.compare;

import dev.spillway.internal.task.Ticker;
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
  /**
   * A check keeps only two keys, so none can fill the heap, and it examines ever fewer of them. The
   * JIT compiler then leaves the examination alone.
   */
  private static final int KEYS_PER_GAP_STEP = 64;

  private static final int WIDEST_CHECK_GAP = 1 << 16;

  private final RawComparator<?> comparator;
  private final KeyWindow window = new KeyWindow();
  private final KeySlots slots;
  private final KeySorter sorter;
  private final Ticker ticker;
  private final boolean runsAreSorted;

  private int checkGap = KeyObjects.EXAMINED_EVERY;

  /** By their numbers. */
  private final Map<Integer, WindowMerge> merges = new HashMap<>();

  /**
   * A map task has sorted its runs itself, but a reducer may get segments that are out of order.
   */
  public JavaOrder(RawComparator<?> comparator, Ticker ticker, boolean runsAreSorted) {
    this.comparator = comparator;
    slots = new KeySlots(comparator, ticker);
    sorter = new KeySorter(slots);
    this.ticker = ticker;
    this.runsAreSorted = runsAreSorted;
  }

  public void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer sorted) throws IOException {
    synchronized (comparator) {
      window.load(keys, ends);
      slots.examine(window);
      sorter.sort(window, KeyWindow.ints(sorted));
    }
  }

  public void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs)
      throws IOException {
    IntBuffer answers = KeyWindow.ints(signs);
    synchronized (comparator) {
      window.load(keys, ends);
      slots.examine(window, checkGap);
      checkGap = Math.min(checkGap + window.count / KEYS_PER_GAP_STEP, WIDEST_CHECK_GAP);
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

  public int merge(int number, int run, ByteBuffer keys, ByteBuffer ends, ByteBuffer winners)
      throws IOException {
    IntBuffer answers = KeyWindow.ints(winners);
    synchronized (comparator) {
      merges.get(number).feed(run, keys, ends, answers);
    }
    return answers.position();
  }
}
