package dev.spillway.internal.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** Sorted records in IFile framing, which come from native code a chunk at a time. */
public final class RecordInput implements SortedRecords {
  /** Some comparators read a little beyond a key, as stock's buffer lets them. */
  public static final int PADDING = 64;

  /** Its lock is held while a chunk is copied, so that it can keep the memory from being freed. */
  public interface Chunks {
    /** Returns whole records, or the next part of a large value, or null after the last. */
    ByteBuffer pull() throws IOException;
  }

  private final Chunks chunks;
  private final ByteSink chunk = new ByteSink(0);
  private final SliceBuffer key = new SliceBuffer();
  private final SliceBuffer value = new SliceBuffer();

  /** Each is null unless the key, or the value, must be shown at the start of an array. */
  private final ByteSink ownKey;

  private final ByteSink ownValue;

  /** The chunk's array and length, at hand for each record. */
  private byte[] bytes = chunk.bytes;

  private int end;
  private int position;
  private int keyStart;
  private int keyLength;

  /** The chunk's array, unless the current value came in parts. */
  private byte[] valueBytes = bytes;

  private int valueStart;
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
    chunk.clear();
    beginChunk();
  }

  /** Stands on an empty record at the chunk's start, and so lets go of the last value's array. */
  private void beginChunk() {
    bytes = chunk.bytes;
    valueBytes = bytes;
    key.reset(bytes, 0);
    value.reset(bytes, 0);
    keyStart = 0;
    keyLength = 0;
    valueStart = 0;
    valueLength = 0;
    position = 0;
    end = chunk.length;
  }

  @Override
  public boolean next() throws IOException {
    if (position == end && !pullChunk()) {
      return false;
    }
    int at = position;
    int keySize = bytes[at];
    int valueSize = bytes[at + 1];
    if ((keySize | valueSize) >= 0) {
      at += 2;
    } else {
      keySize = WritableComparator.readVInt(bytes, at);
      at += WritableUtils.decodeVIntSize(bytes[at]);
      valueSize = WritableComparator.readVInt(bytes, at);
      at += WritableUtils.decodeVIntSize(bytes[at]);
    }
    keyStart = at;
    keyLength = keySize;
    at += keySize;
    valueStart = at;
    valueLength = valueSize;
    if (valueSize > end - at) {
      pullLargeValue();
    } else {
      position = at + valueSize;
    }
    return true;
  }

  /** How much of the last chunk lies beyond the current record. */
  public int unread() {
    return end - position;
  }

  private boolean pullChunk() throws IOException {
    clear();
    synchronized (chunks) {
      ByteBuffer records = chunks.pull();
      if (records == null) {
        return false;
      }
      chunk.claim(records.remaining() + PADDING);
      chunk.length = records.remaining();
      records.get(chunk.bytes, 0, chunk.length);
    }
    beginChunk();
    return true;
  }

  /** Its key ends the chunk, and its parts follow, each alone. */
  private void pullLargeValue() throws IOException {
    position = end;
    valueBytes = new byte[valueLength];
    valueStart = 0;
    synchronized (chunks) {
      for (ByteBuffer whole = ByteBuffer.wrap(valueBytes); whole.hasRemaining(); ) {
        whole.put(chunks.pull());
      }
    }
  }

  @Override
  public DataInputBuffer key() throws IOException {
    if (ownKey == null) {
      key.reset(bytes, keyStart, keyLength);
    } else {
      key.reset(copy(keyStart, keyLength, ownKey), keyLength);
    }
    return key;
  }

  @Override
  public DataInputBuffer value() throws IOException {
    if (ownValue == null || valueBytes != bytes) {
      value.reset(valueBytes, valueStart, valueLength);
    } else {
      value.reset(copy(valueStart, valueLength, ownValue), valueLength);
    }
    return value;
  }

  private byte[] copy(int start, int length, ByteSink own) {
    own.clear();
    own.claim(length + PADDING);
    System.arraycopy(bytes, start, own.bytes, 0, length);
    return own.bytes;
  }

  boolean hasKey(ByteSink expected) {
    return expected.holds(chunk, keyStart, keyLength);
  }

  void copyKeyTo(ByteSink copy) throws IOException {
    copy.clear();
    copy.write(bytes, keyStart, keyLength);
  }

  Object readValue(ObjectReader reader) throws IOException {
    return reader.read(valueBytes, valueStart, valueLength);
  }
}
