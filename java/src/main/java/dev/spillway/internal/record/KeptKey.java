package dev.spillway.internal.record;

import java.io.IOException;
import org.apache.hadoop.io.WritableComparator;

/** A copy of a serialized key. A short one is compared as two masked words, without a loop. */
public final class KeptKey {
  private static final int SHORT = 2 * Long.BYTES;

  public final ByteSink copy = new ByteSink(64);

  private long first;
  private long second;
  private long firstMask;
  private long secondMask;

  /** Here and below, the array of {@code source} has two words from {@code start} on. */
  void set(ByteSink source, int start, int length) throws IOException {
    copy.clear();
    copy.write(source.bytes, start, length);
    first = source.getLong(start);
    second = source.getLong(start + Long.BYTES);
    firstMask = maskOfFirst(length);
    secondMask = maskOfFirst(length - Long.BYTES);
  }

  private static long maskOfFirst(int bytes) {
    return bytes >= Long.BYTES ? -1 : ~(-1L >>> Byte.SIZE * Math.max(0, bytes));
  }

  boolean isAt(ByteSink source, int start, int length) {
    long differing =
        (source.getLong(start) ^ first) & firstMask
            | (source.getLong(start + Long.BYTES) ^ second) & secondMask
            | length ^ copy.length;
    return differing == 0 && (length <= SHORT || hasTheRest(source.bytes, start, length - SHORT));
  }

  private boolean hasTheRest(byte[] bytes, int start, int rest) {
    return WritableComparator.compareBytes(copy.bytes, SHORT, rest, bytes, start + SHORT, rest)
        == 0;
  }
}
