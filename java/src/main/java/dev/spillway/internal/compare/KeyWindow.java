package dev.spillway.internal.compare;

import dev.spillway.internal.record.RecordInput;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** Serialized keys, copied from native memory to where a {@code RawComparator} can read them. */
final class KeyWindow {
  byte[] bytes = new byte[0];

  /** Key {@code i} reaches from {@code starts[i]} to {@code starts[i + 1]}. */
  int[] starts = new int[1];

  int count;

  static IntBuffer ints(ByteBuffer buffer) {
    return buffer.order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  /** A size with some room for the next window, which is often a little larger. */
  static int roomFor(int size) {
    return size + Math.min(size / 4, 1 << 20);
  }

  int length(int key) {
    return starts[key + 1] - starts[key];
  }

  void load(ByteBuffer keys, ByteBuffer ends) {
    int length = keys.remaining();
    count = ends.remaining() / Integer.BYTES;
    if (bytes.length < length + RecordInput.PADDING) {
      bytes = new byte[roomFor(length) + RecordInput.PADDING];
    }
    if (starts.length <= count) {
      starts = new int[roomFor(count) + 1];
    }
    keys.get(bytes, 0, length);
    ints(ends).get(starts, 1, count);
  }
}
