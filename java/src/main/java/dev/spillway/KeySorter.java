package dev.spillway;

import java.io.IOException;
import java.nio.IntBuffer;

/**
 * A stable sort that ends, with every key, whatever the comparator answers. It merge-sorts blocks
 * and then merges those, so that few keys are ever deserialized at once.
 */
final class KeySorter {
  private static final int BLOCK = 1024;

  private final KeySlots slots;
  private int[] block = new int[BLOCK];
  private int[] scratch = new int[BLOCK];
  private int[] order = new int[0];

  KeySorter(KeySlots slots) {
    this.slots = slots;
  }

  void sort(KeyWindow keys, IntBuffer sorted) throws IOException {
    if (order.length < keys.count) {
      order = new int[KeyWindow.roomFor(keys.count)];
    }
    for (int start = 0; start < keys.count; start += BLOCK) {
      sortBlock(keys, start, Math.min(BLOCK, keys.count - start));
    }
    if (keys.count <= BLOCK) {
      sorted.put(order, 0, keys.count);
    } else {
      mergeBlocks(keys, sorted);
    }
  }

  private void sortBlock(KeyWindow keys, int start, int count) throws IOException {
    slots.reserve(count);
    for (int slot = 0; slot < count; slot++) {
      slots.load(slot, keys, start + slot);
      block[slot] = slot;
    }
    for (int width = 1; width < count; width *= 2) {
      for (int left = 0; left < count; left += 2 * width) {
        merge(left, Math.min(left + width, count), Math.min(left + 2 * width, count));
      }
      int[] merged = scratch;
      scratch = block;
      block = merged;
    }
    for (int place = 0; place < count; place++) {
      order[start + place] = start + block[place];
    }
  }

  private void merge(int start, int middle, int end) throws IOException {
    int[] from = block;
    int[] to = scratch;
    int left = start;
    int right = middle;
    int place = start;
    while (left < middle && right < end) {
      to[place++] = slots.compare(from[left], from[right]) <= 0 ? from[left++] : from[right++];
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
      slots.load(run, keys, order[next[run]]);
    }
    blocks.start();
    for (int run = blocks.winner(); run >= 0; run = blocks.winner()) {
      sorted.put(order[next[run]++]);
      if (next[run] % BLOCK == 0 || next[run] == keys.count) {
        blocks.end(run);
      } else {
        slots.load(run, keys, order[next[run]]);
      }
      blocks.replay();
    }
  }
}
