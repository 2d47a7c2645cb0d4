package dev.spillway.internal.record;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing array that takes no lock. */
class ByteSink extends OutputStream {
  /** An array beyond this size was stretched by a large record, and is not kept. */
  private static final int KEPT_SIZE = 1 << 20;

  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  private final int usualSize;

  private ByteBuffer view;

  byte[] bytes;
  int length;

  ByteSink(int usualSize) {
    this.usualSize = usualSize;
    use(new byte[usualSize]);
  }

  void clear() {
    length = 0;
    if (bytes.length > KEPT_SIZE) {
      use(new byte[usualSize]);
    }
  }

  /** Lengthens the contents by {@code count} bytes, and returns where they start. */
  final int claim(int count) {
    int start = length;
    if (count > bytes.length - start) {
      grow((long) start + count);
    }
    length = start + count;
    return start;
  }

  private void grow(long needed) {
    long size = Math.max(needed + usualSize, bytes.length * 3L / 2);
    use(Arrays.copyOf(bytes, (int) Math.min(size, MAX_ARRAY)));
  }

  @Override
  public void write(int value) throws IOException {
    int at = claim(1);
    bytes[at] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int count) throws IOException {
    if (count < 0) {
      throw new IndexOutOfBoundsException("length " + count);
    }
    int at = claim(count);
    System.arraycopy(source, offset, bytes, at, count);
  }

  final void writeInt(int value) {
    int at = claim(Integer.BYTES);
    view.putInt(at, value);
  }

  final void writeLong(long value) {
    int at = claim(Long.BYTES);
    view.putLong(at, value);
  }

  /** Overwrites, in or after the contents, and returns the end. */
  int putInt(int at, int value) {
    view.putInt(at, value);
    return at + Integer.BYTES;
  }

  int putLong(int at, long value) {
    view.putLong(at, value);
    return at + Long.BYTES;
  }

  /** Whether the contents are the {@code count} bytes of {@code other} from {@code start} on. */
  boolean holds(ByteSink other, int start, int count) {
    if (count != length) {
      return false;
    }
    int at = 0;
    // Whole words, the last of which may reach beyond the contents.
    int room = Math.min(bytes.length, other.bytes.length - start);
    while (at < count && at <= room - Long.BYTES) {
      long differing = view.getLong(at) ^ other.view.getLong(start + at);
      if (differing != 0) {
        return at + Long.numberOfLeadingZeros(differing) / Byte.SIZE >= count;
      }
      at += Long.BYTES;
    }
    while (at < count && bytes[at] == other.bytes[start + at]) {
      at++;
    }
    return at >= count;
  }

  private void use(byte[] array) {
    bytes = array;
    view = ByteBuffer.wrap(array);
  }
}
