package dev.spillway;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.WritableUtils;

/** Records in IFile framing, on their way to native code. */
final class RecordBatch<K, V> {
  private static final int FULL = 128 << 10;

  /** Two lengths of one byte each. Longer ones move the record. */
  private static final int SHORT_FRAMING = 2;

  /** Behind a batch that is not full, there is room for a record of short fields. */
  private final ByteSink sink = new ByteSink(FULL + (4 << 10));

  private final FieldWriter keys;
  private final FieldWriter values;
  private final boolean hasPartitions;

  private int records;
  private long payloadBytes;

  private RecordBatch(RecordTypes types, boolean hasPartitions) throws IOException {
    keys = FieldWriter.of(types.keyClass, types.keyIsWritable, types.serializations, sink);
    values = FieldWriter.of(types.valueClass, types.valueIsWritable, types.serializations, sink);
    this.hasPartitions = hasPartitions;
  }

  /** Each record follows its partition, as {@code src/format/batch.rs} reads it. */
  static <K, V> RecordBatch<K, V> withPartitions(RecordTypes types) throws IOException {
    return new RecordBatch<>(types, true);
  }

  static <K, V> RecordBatch<K, V> ofOnePartition(RecordTypes types) throws IOException {
    return new RecordBatch<>(types, false);
  }

  /** Adds the whole record, or throws and adds nothing. */
  void add(K key, V value, int partition) throws IOException {
    int start = sink.length;
    int keyStart = start + (hasPartitions ? Integer.BYTES : 0) + SHORT_FRAMING;
    int valueStart = keys.putShort(key, keyStart);
    int end = valueStart == FieldWriter.NOT_SHORT ? valueStart : values.putShort(value, valueStart);
    if (end == FieldWriter.NOT_SHORT) {
      addAny(key, value, partition);
      return;
    }
    if (hasPartitions) {
      sink.putInt(start, Integer.reverseBytes(partition));
    }
    frameShort(keyStart, valueStart - keyStart, end - valueStart);
    sink.length = end;
    payloadBytes += end - keyStart;
    records++;
  }

  private void addAny(K key, V value, int partition) throws IOException {
    int start = sink.length;
    try {
      if (hasPartitions) {
        sink.writeInt(Integer.reverseBytes(partition));
      }
      int keyStart = sink.claim(SHORT_FRAMING) + SHORT_FRAMING;
      keys.write(key);
      int keyLength = sink.length - keyStart;
      values.write(value);
      int length = sink.length - keyStart;
      int valueLength = length - keyLength;
      if ((keyLength | valueLength) <= Byte.MAX_VALUE) {
        frameShort(keyStart, keyLength, valueLength);
      } else {
        frameLong(keyStart, keyLength, valueLength);
      }
      payloadBytes += length;
      records++;
    } catch (Throwable rejected) {
      sink.length = start;
      keys.recover();
      values.recover();
      throw rejected;
    }
  }

  private void frameShort(int keyStart, int keyLength, int valueLength) {
    byte[] bytes = sink.bytes;
    bytes[keyStart - 2] = (byte) keyLength;
    bytes[keyStart - 1] = (byte) valueLength;
  }

  private void frameLong(int keyStart, int keyLength, int valueLength) throws IOException {
    int shift =
        WritableUtils.getVIntSize(keyLength)
            + WritableUtils.getVIntSize(valueLength)
            - SHORT_FRAMING;
    int end = sink.claim(shift) + shift;
    System.arraycopy(sink.bytes, keyStart, sink.bytes, keyStart + shift, keyLength + valueLength);
    sink.length = keyStart - SHORT_FRAMING;
    DataOutputStream framing = new DataOutputStream(sink);
    WritableUtils.writeVInt(framing, keyLength);
    WritableUtils.writeVInt(framing, valueLength);
    sink.length = end;
  }

  boolean isFull() {
    return sink.length >= FULL;
  }

  byte[] array() {
    return sink.bytes;
  }

  int length() {
    return sink.length;
  }

  int records() {
    return records;
  }

  /** The serialized keys and values, without their framing. */
  long payloadBytes() {
    return payloadBytes;
  }

  void clear() {
    sink.clear();
    records = 0;
    payloadBytes = 0;
  }
}
