package dev.spillway.internal.compare;

import java.io.IOException;
import java.nio.IntBuffer;

/**
 * A merge sort that ends, with every key, whatever the comparator answers. It sorts each section of
 * the keys, and then merges the sections, so that few keys are ever deserialized at once.
 *
 * <p>Keys that are found equal form a chain, and only its first is compared again. So k kinds of
 * key take about n log k comparisons.
 */
final class KeySorter {
  private static final int SECTION = 1024;
  private static final int END = -1;

  /**
   * Looking for sorted stretches costs more comparisons than it saves if they are shorter than
   * this.
   */
  private static final int LEAST_STRETCH = 4;

  /** After a section with shorter ones, so many sections are not searched for them. */
  private static final int SECTIONS_UNSEARCHED = 15;

  private final KeySlots slots;
  private final int[] runStarts = new int[SECTION + 1];

  /** For each slot, the next in its chain; for the first of a chain, also the last. */
  private final int[] nextEqual = new int[SECTION];

  private final int[] lastEqual = new int[SECTION];

  /** The first slot of each chain, run by run. */
  private int[] chains = new int[SECTION];

  private int[] scratch = new int[SECTION];

  /** The keys in order within each section, as {@link #sort} gives them. */
  private int[] order = new int[0];

  private int unsearched;

  KeySorter(KeySlots slots) {
    this.slots = slots;
  }

  /** Writes the keys' indexes in sorted order, each inverted if its key equals the one before. */
  void sort(KeyWindow keys, IntBuffer answers) throws IOException {
    if (order.length < keys.count) {
      order = new int[KeyWindow.roomFor(keys.count)];
    }
    for (int start = 0; start < keys.count; start += SECTION) {
      sortSection(keys, start, Math.min(SECTION, keys.count - start));
    }
    if (keys.count <= SECTION) {
      answers.put(order, 0, keys.count);
    } else {
      mergeSections(keys, answers);
    }
  }

  private void sortSection(KeyWindow keys, int start, int count) throws IOException {
    slots.reserve(count);
    for (int slot = 0; slot < count; slot++) {
      slots.load(slot, keys, start + slot);
      nextEqual[slot] = END;
      lastEqual[slot] = slot;
    }
    int runs = unsearched > 0 ? singleRuns(count) : findRuns(count);
    for (; runs > 1; runs = (runs + 1) / 2) {
      int length = 0;
      for (int run = 0; run < runs; run += 2) {
        int end =
            merge(runStarts[run], runStarts[run + 1], runStarts[Math.min(run + 2, runs)], length);
        runStarts[run / 2] = length;
        length = end;
      }
      runStarts[(runs + 1) / 2] = length;
      int[] merged = scratch;
      scratch = chains;
      chains = merged;
    }
    for (int chain = 0, place = start; chain < runStarts[1]; chain++) {
      order[place++] = start + chains[chain];
      for (int slot = nextEqual[chains[chain]]; slot != END; slot = nextEqual[slot]) {
        order[place++] = ~(start + slot);
      }
    }
  }

  private void join(int chain, int equal) {
    nextEqual[lastEqual[chain]] = equal;
    lastEqual[chain] = lastEqual[equal];
  }

  private int singleRuns(int count) {
    unsearched--;
    for (int slot = 0; slot < count; slot++) {
      chains[slot] = slot;
      runStarts[slot] = slot;
    }
    runStarts[count] = count;
    return count;
  }

  /**
   * Turns each falling stretch round, and joins the stretches that then follow on each other. A key
   * of a rising and a falling field, in byte order, makes one run that way.
   */
  private int findRuns(int count) throws IOException {
    int runs = 0;
    int length = 0;
    int lastStart = 0;
    for (int slot = 0; slot < count; ) {
      int start = length;
      chains[length++] = slot++;
      for (int sign;
          slot < count && (sign = slots.compare(slot, chains[length - 1])) <= 0;
          slot++) {
        if (sign == 0) {
          join(chains[length - 1], slot);
        } else {
          chains[length++] = slot;
        }
      }
      for (int low = start, high = length - 1; low < high; low++, high--) {
        int lower = chains[high];
        chains[high] = chains[low];
        chains[low] = lower;
      }
      boolean areCompared = start - lastStart == 1 && length - start == 1;
      if (start == 0 || !areCompared && slots.compare(chains[start], chains[start - 1]) <= 0) {
        runStarts[runs++] = start;
      }
      lastStart = start;
    }
    runStarts[runs] = length;
    unsearched = count == SECTION && runs * LEAST_STRETCH > count ? SECTIONS_UNSEARCHED : 0;
    return runs;
  }

  /**
   * Merges two neighbouring runs to {@code place} in the scratch, and returns where they end there.
   */
  private int merge(int start, int middle, int end, int place) throws IOException {
    int[] from = chains;
    int[] to = scratch;
    int left = start;
    int right = middle;
    while (left < middle && right < end) {
      int sign = slots.compare(from[left], from[right]);
      if (sign == 0) {
        join(from[left], from[right++]);
      }
      to[place++] = sign <= 0 ? from[left++] : from[right++];
    }
    while (left < middle) {
      to[place++] = from[left++];
    }
    while (right < end) {
      to[place++] = from[right++];
    }
    return place;
  }

  private void mergeSections(KeyWindow keys, IntBuffer sorted) throws IOException {
    int[] next = new int[(keys.count + SECTION - 1) / SECTION];
    Tournament sections = new Tournament(slots, next.length);
    for (int run = 0; run < next.length; run++) {
      next[run] = run * SECTION;
      slots.load(run, keys, order[next[run]]);
    }
    sections.start();
    boolean isEqual = false;
    for (int run = sections.winner(); run >= 0; run = sections.winner()) {
      int place = next[run];
      int end = Math.min(keys.count, (run + 1) * SECTION);
      sorted.put(isEqual ? ~order[place] : order[place]);
      while (++place < end && order[place] < 0) {
        sorted.put(order[place]);
      }
      next[run] = place;
      isEqual = sections.hasWinnerTied();
      if (place == end) {
        sections.end(run);
      } else {
        slots.load(run, keys, order[place]);
      }
      sections.replay();
    }
  }
}
