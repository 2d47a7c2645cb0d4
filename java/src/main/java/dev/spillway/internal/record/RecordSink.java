package dev.spillway.internal.record;

import java.io.IOException;

/**
 * The bytes of a batch. A large record goes on to native memory while it is being serialized, so
 * that, as in stock, it needs no room in the heap.
 */
final class RecordSink extends ByteSink {
  /** A record must fit one Java array when a reducer reads it. */
  static final int MAX_RECORD_MB = 2000;

  /** Longer records are large. */
  static final int LARGE = 512 << 10;

  /** Where the bytes of a large record go. */
  interface Overflow {
    void begin() throws IOException;

    void append(byte[] bytes, int offset, int length) throws IOException;
  }

  private final Overflow overflow;

  /** Where the key of the current record starts. */
  private int keyStart;

  /** How many of its bytes have left the array. */
  private int moved;

  RecordSink(int usualSize, Overflow overflow) {
    super(usualSize);
    this.overflow = overflow;
  }

  /** Starts a record at the end of the contents. */
  void beginRecord() {
    keyStart = length;
    moved = 0;
  }

  int recordLength() {
    return moved + length - keyStart;
  }

  boolean isLarge() {
    return moved > 0 || length - keyStart > LARGE;
  }

  @Override
  public void write(int value) throws IOException {
    if (length == bytes.length && isLarge()) {
      moveOut();
    }
    super.write(value);
  }

  @Override
  public void write(byte[] source, int offset, int count) throws IOException {
    if (count <= bytes.length - length || count <= LARGE - recordLength()) {
      super.write(source, offset, count);
      return;
    }
    if (offset < 0 || count > source.length - offset) {
      throw new IndexOutOfBoundsException("offset " + offset + ", length " + count);
    }
    requireRoomFor(count);
    moveOut();
    overflow.append(source, offset, count);
    moved += count;
  }

  /** Moves what the array has of the current record to the overflow. */
  void moveOut() throws IOException {
    requireRoomFor(0);
    if (moved == 0) {
      overflow.begin();
    }
    overflow.append(bytes, keyStart, length - keyStart);
    moved += length - keyStart;
    length = keyStart;
  }

  private void requireRoomFor(int count) throws IOException {
    if (count > (MAX_RECORD_MB << 20) - recordLength()) {
      throw new IOException(
          "Spillway: a record is larger than the limit of " + MAX_RECORD_MB + " MiB");
    }
  }
}
