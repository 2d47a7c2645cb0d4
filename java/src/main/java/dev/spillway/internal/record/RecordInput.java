package dev.spillway.internal.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** Sorted records in IFile framing, which come from native code a chunk at a time. */
public final class RecordInput {
  /** Some comparators read a little beyond a key, as stock's buffer lets them. */
  public static final int PADDING = 64;

  /** Its lock is held while a chunk is copied, so that it can keep the memory from being freed. */
  public interface Chunks {
    /** Returns whole records, or the next part of a large value, or null after the last. */
    ByteBuffer pull() throws IOException;
  }

  private final Chunks chunks;
  private final ByteSink chunk = new ByteSink(0);
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();

  /** Each is null unless the key, or the value, must be shown at the start of an array. */
  private final ByteSink ownKey;

  private final ByteSink ownValue;

  /** Null unless the current value came in parts. */
  private byte[] largeValue;

  private int position;
  private int keyStart;
  private int keyLength;
  private int valueLength;

  /**
   * Stock's merge shows each key and value at the start of an array. The old API counts on that,
   * since it takes a record's end for its length, and so do comparators that ignore their offsets.
   */
  public RecordInput(Chunks chunks, boolean keysStartArrays, boolean valuesStartArrays) {
    this.chunks = chunks;
    ownKey = keysStartArrays ? new ByteSink(PADDING) : null;
    ownValue = valuesStartArrays ? new ByteSink(PADDING) : null;
  }

  /** Forgets the records that it holds. */
  public void clear() {
    dropLargeValue();
    chunk.clear();
    position = 0;
  }

  public boolean next() throws IOException {
    if (largeValue != null) {
      dropLargeValue();
    }
    if (position == chunk.length && !pullChunk()) {
      return false;
    }
    keyLength = readLength();
    valueLength = readLength();
    keyStart = position;
    position += keyLength;
    if (valueLength > chunk.length - position) {
      pullLargeValue();
    } else {
      position += valueLength;
    }
    return true;
  }

  /** How much of the last chunk lies beyond the current record. */
  public int unread() {
    return chunk.length - position;
  }

  private void dropLargeValue() {
    largeValue = null;
    value.reset(chunk.bytes, 0);
  }

  private int readLength() throws IOException {
    int start = position++;
    byte first = chunk.bytes[start];
    if (first >= 0) {
      return first;
    }
    position = start + WritableUtils.decodeVIntSize(first);
    return WritableComparator.readVInt(chunk.bytes, start);
  }

  private boolean pullChunk() throws IOException {
    synchronized (chunks) {
      ByteBuffer records = chunks.pull();
      if (records == null) {
        return false;
      }
      clear();
      chunk.claim(records.remaining() + PADDING);
      chunk.length = records.remaining();
      records.get(chunk.bytes, 0, chunk.length);
      return true;
    }
  }

  /** Its parts follow its key, each alone. */
  private void pullLargeValue() throws IOException {
    largeValue = new byte[valueLength];
    synchronized (chunks) {
      for (ByteBuffer whole = ByteBuffer.wrap(largeValue); whole.hasRemaining(); ) {
        whole.put(chunks.pull());
      }
    }
  }

  public DataInputBuffer key() throws IOException {
    return show(key, keyStart, keyLength, ownKey);
  }

  public DataInputBuffer value() throws IOException {
    if (largeValue == null) {
      return show(value, keyStart + keyLength, valueLength, ownValue);
    }
    value.reset(largeValue, valueLength);
    return value;
  }

  private DataInputBuffer show(DataInputBuffer shown, int start, int length, ByteSink own)
      throws IOException {
    if (own == null) {
      shown.reset(chunk.bytes, start, length);
    } else {
      own.clear();
      own.claim(length + PADDING);
      System.arraycopy(chunk.bytes, start, own.bytes, 0, length);
      shown.reset(own.bytes, length);
    }
    return shown;
  }

  public boolean hasKey(ByteSink expected) {
    return expected.holds(chunk, keyStart, keyLength);
  }

  public void copyKeyTo(ByteSink copy) throws IOException {
    copy.clear();
    copy.write(chunk.bytes, keyStart, keyLength);
  }

  public Object readValue(ObjectReader reader) throws IOException {
    return largeValue == null
        ? reader.read(chunk.bytes, keyStart + keyLength, valueLength)
        : reader.read(largeValue, 0, valueLength);
  }
}
