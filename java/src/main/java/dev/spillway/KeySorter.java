package dev.spillway;

import java.io.IOException;
import java.nio.IntBuffer;

/**
 * A stable sort that ends, with every key, whatever the comparator answers. It merges the sorted
 * stretches of each block, and then the blocks, so that few keys are ever deserialized at once.
 */
final class KeySorter {
  private static final int BLOCK = 1024;

  private final KeySlots slots;
  private final int[] runStarts = new int[BLOCK + 1];
  private int[] block = new int[BLOCK];
  private int[] scratch = new int[BLOCK];
  private int[] order = new int[0];
  private int[] ages = new int[0];

  KeySorter(KeySlots slots) {
    this.slots = slots;
  }

  /** Replaces the keys' ages in {@code answers} with their indexes in sorted order. */
  void sort(KeyWindow keys, IntBuffer answers) throws IOException {
    if (order.length < keys.count) {
      order = new int[KeyWindow.roomFor(keys.count)];
      ages = new int[order.length];
    }
    answers.duplicate().get(ages, 0, keys.count);
    for (int start = 0; start < keys.count; start += BLOCK) {
      sortBlock(keys, start, Math.min(BLOCK, keys.count - start));
    }
    if (keys.count <= BLOCK) {
      answers.put(order, 0, keys.count);
    } else {
      mergeBlocks(keys, answers);
    }
  }

  private void load(int slot, KeyWindow keys, int key) throws IOException {
    slots.load(slot, keys, key, ages[key]);
  }

  private void sortBlock(KeyWindow keys, int start, int count) throws IOException {
    slots.reserve(count);
    for (int slot = 0; slot < count; slot++) {
      load(slot, keys, start + slot);
    }
    for (int runs = findRuns(count); runs > 1; runs = (runs + 1) / 2) {
      for (int run = 0; run < runs; run += 2) {
        merge(runStarts[run], runStarts[run + 1], runStarts[Math.min(run + 2, runs)]);
        runStarts[run / 2] = runStarts[run];
      }
      runStarts[(runs + 1) / 2] = count;
      int[] merged = scratch;
      scratch = block;
      block = merged;
    }
    for (int place = 0; place < count; place++) {
      order[start + place] = start + block[place];
    }
  }

  /**
   * Turns each falling stretch round, and joins the stretches that then follow on each other. A key
   * of a rising and a falling field, in byte order, makes one run that way.
   */
  private int findRuns(int count) throws IOException {
    int runs = 0;
    int lastLength = 0;
    for (int from = 0; from < count; from += lastLength) {
      int to = from + 1;
      while (to < count && slots.precedes(to, to - 1)) {
        to++;
      }
      for (int place = from; place < to; place++) {
        block[place] = from + to - 1 - place;
      }
      boolean areCompared = lastLength == 1 && to - from == 1;
      if (from == 0 || !areCompared && slots.precedes(block[from], block[from - 1])) {
        runStarts[runs++] = from;
      }
      lastLength = to - from;
    }
    runStarts[runs] = count;
    return runs;
  }

  private void merge(int start, int middle, int end) throws IOException {
    int[] from = block;
    int[] to = scratch;
    int left = start;
    int right = middle;
    int place = start;
    while (left < middle && right < end) {
      to[place++] = slots.precedes(from[left], from[right]) ? from[left++] : from[right++];
    }
    while (left < middle) {
      to[place++] = from[left++];
    }
    while (right < end) {
      to[place++] = from[right++];
    }
  }

  private void mergeBlocks(KeyWindow keys, IntBuffer sorted) throws IOException {
    int[] next = new int[(keys.count + BLOCK - 1) / BLOCK];
    Tournament blocks = new Tournament(slots, next.length);
    for (int run = 0; run < next.length; run++) {
      next[run] = run * BLOCK;
      load(run, keys, order[next[run]]);
    }
    blocks.start();
    for (int run = blocks.winner(); run >= 0; run = blocks.winner()) {
      sorted.put(order[next[run]++]);
      if (next[run] % BLOCK == 0 || next[run] == keys.count) {
        blocks.end(run);
      } else {
        load(run, keys, order[next[run]]);
      }
      blocks.replay();
    }
  }
}
