package dev.spillway.internal.record;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.SerializationFactory;

/** Records in IFile framing, on their way to native code. */
public final class RecordBatch<K, V> {
  private static final int FULL = 128 << 10;

  /** Two lengths of one byte each. Longer ones move the record. */
  private static final int SHORT_FRAMING = 2;

  /** Where the records go. An array is valid only during the call. */
  public interface Destination extends RecordSink.Overflow {
    void send(byte[] records, int length) throws IOException;

    /** Ends a large record, whose key and value have been appended. */
    void end(int partition, int keyLength) throws IOException;
  }

  private final Destination destination;
  private final RecordSink sink;
  private final ObjectWriter keys;
  private final ObjectWriter values;
  private final boolean hasPartitions;

  /** While {@link #addAny} runs, the end of the whole records that have not been sent. */
  private int wholeEnd;

  /** It has serializers of its own, and is for the thread that makes it. */
  private RecordBatch(RecordTypes types, boolean hasPartitions, Destination destination)
      throws IOException {
    this.destination = destination;
    this.hasPartitions = hasPartitions;
    // After a batch that is not full, there is room for a record of short keys and values.
    sink = new RecordSink(FULL + (4 << 10), new InOrder());
    SerializationFactory serializations = types.newSerializations();
    keys = ObjectWriter.of(types.keyClass, types.keyIsWritable, serializations, sink);
    values = ObjectWriter.of(types.valueClass, types.valueIsWritable, serializations, sink);
  }

  /** Each record follows its partition, as {@code src/record/batch.rs} reads it. */
  public static <K, V> RecordBatch<K, V> withPartitions(RecordTypes types, Destination destination)
      throws IOException {
    return new RecordBatch<>(types, true, destination);
  }

  public static <K, V> RecordBatch<K, V> ofOnePartition(RecordTypes types, Destination destination)
      throws IOException {
    return new RecordBatch<>(types, false, destination);
  }

  /**
   * Adds the whole record and returns the size of its key and value, or throws and adds nothing.
   */
  public int add(K key, V value, int partition) throws IOException {
    if (sink.length >= FULL) {
      send();
    }
    int start = sink.length;
    int keyStart = start + (hasPartitions ? Integer.BYTES : 0) + SHORT_FRAMING;
    int valueStart = keys.putShort(key, keyStart);
    int end =
        valueStart == ObjectWriter.NOT_SHORT ? valueStart : values.putShort(value, valueStart);
    if (end == ObjectWriter.NOT_SHORT) {
      return addAny(key, value, partition);
    }
    if (hasPartitions) {
      sink.putInt(start, Integer.reverseBytes(partition));
    }
    frameShort(keyStart, valueStart - keyStart, end - valueStart);
    sink.length = end;
    return end - keyStart;
  }

  private int addAny(K key, V value, int partition) throws IOException {
    wholeEnd = sink.length;
    try {
      if (hasPartitions) {
        sink.writeInt(Integer.reverseBytes(partition));
      }
      int keyStart = sink.claim(SHORT_FRAMING) + SHORT_FRAMING;
      sink.beginRecord();
      keys.write(key);
      int keyLength = sink.recordLength();
      values.write(value);
      int length = sink.recordLength();
      int valueLength = length - keyLength;
      if ((keyLength | valueLength) <= Byte.MAX_VALUE) {
        frameShort(keyStart, keyLength, valueLength);
      } else if (!sink.isLarge()) {
        frameLong(keyStart, keyLength, valueLength);
      } else {
        sink.moveOut();
        destination.end(partition, keyLength);
        sink.clear();
      }
      return length;
    } catch (Throwable rejected) {
      sink.length = wholeEnd;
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

  /** Sends the records that it holds. If that throws, it keeps them. */
  public void send() throws IOException {
    destination.send(sink.bytes, sink.length);
    sink.clear();
  }

  /** Lets no large record overtake the records before it. */
  private final class InOrder implements RecordSink.Overflow {
    @Override
    public void begin() throws IOException {
      if (wholeEnd > 0) {
        destination.send(sink.bytes, wholeEnd);
        wholeEnd = 0;
      }
      destination.begin();
    }

    @Override
    public void append(byte[] bytes, int offset, int length) throws IOException {
      destination.append(bytes, offset, length);
    }
  }
}
