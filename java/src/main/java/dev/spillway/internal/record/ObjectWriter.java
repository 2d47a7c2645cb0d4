package dev.spillway.internal.record;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;

/** Serializes the keys, or the values. The commonest Writables bypass their serializer. */
abstract class ObjectWriter {
  static final int NOT_SHORT = -1;

  abstract void write(Object object) throws IOException;

  /**
   * Puts an object of up to 127 bytes at {@code at}, where the sink has room for it, and returns
   * its end. Leaves the sink's length alone, and any other object to {@link #write}.
   */
  int putShort(Object object, int at) {
    return NOT_SHORT;
  }

  /** Forgets whatever a failed {@link #write} left buffered. */
  void recover() {}

  static ObjectWriter of(
      Class<?> type, boolean isWritable, SerializationFactory serializations, ByteSink sink)
      throws IOException {
    if (isWritable && type == Text.class) {
      return new OfText(sink);
    } else if (isWritable && type == BytesWritable.class) {
      return new OfBytes(sink);
    } else if (isWritable && type == IntWritable.class) {
      return new OfInt(sink);
    } else if (isWritable && type == LongWritable.class) {
      return new OfLong(sink);
    }
    ObjectWriter general = new Serialized(type, serializations, sink);
    return isWritable
        ? general
        : AvroWriter.around(general, serializations.getSerialization(type), type, sink);
  }

  private static final class OfText extends ObjectWriter {
    private static final int STEADY_COPY = 32;

    private final ByteSink sink;
    private final DataOutputStream out;

    OfText(ByteSink sink) {
      this.sink = sink;
      out = new DataOutputStream(sink);
    }

    @Override
    void write(Object object) throws IOException {
      Text text = (Text) object;
      if (text.getLength() <= Byte.MAX_VALUE) {
        sink.write(text.getLength());
      } else {
        WritableUtils.writeVInt(out, text.getLength());
      }
      sink.write(text.getBytes(), 0, text.getLength());
    }

    @Override
    int putShort(Object object, int at) {
      Text text = (Text) object;
      int length = text.getLength();
      if (length >= Byte.MAX_VALUE) {
        return NOT_SHORT;
      }
      byte[] from = text.getBytes();
      byte[] to = sink.bytes;
      to[at] = (byte) length;
      // A copy of the same size each time costs no mispredicted branch.
      System.arraycopy(from, 0, to, at + 1, Math.max(length, Math.min(from.length, STEADY_COPY)));
      return at + 1 + length;
    }
  }

  private static final class OfBytes extends ObjectWriter {
    private final ByteSink sink;

    OfBytes(ByteSink sink) {
      this.sink = sink;
    }

    @Override
    void write(Object object) throws IOException {
      BytesWritable bytes = (BytesWritable) object;
      sink.writeInt(bytes.getLength());
      sink.write(bytes.getBytes(), 0, bytes.getLength());
    }

    @Override
    int putShort(Object object, int at) {
      BytesWritable bytes = (BytesWritable) object;
      int length = bytes.getLength();
      if (length > Byte.MAX_VALUE - Integer.BYTES) {
        return NOT_SHORT;
      }
      System.arraycopy(bytes.getBytes(), 0, sink.bytes, sink.putInt(at, length), length);
      return at + Integer.BYTES + length;
    }
  }

  private static final class OfInt extends ObjectWriter {
    private final ByteSink sink;

    OfInt(ByteSink sink) {
      this.sink = sink;
    }

    @Override
    void write(Object object) throws IOException {
      sink.writeInt(((IntWritable) object).get());
    }

    @Override
    int putShort(Object object, int at) {
      return sink.putInt(at, ((IntWritable) object).get());
    }
  }

  private static final class OfLong extends ObjectWriter {
    private final ByteSink sink;

    OfLong(ByteSink sink) {
      this.sink = sink;
    }

    @Override
    void write(Object object) throws IOException {
      sink.writeLong(((LongWritable) object).get());
    }

    @Override
    int putShort(Object object, int at) {
      return sink.putLong(at, ((LongWritable) object).get());
    }
  }

  private static final class Serialized extends ObjectWriter {
    private final Class<Object> type;
    private final SerializationFactory serializations;
    private final ByteSink sink;

    /** Null after a failure, until the next write. */
    private Serializer<Object> serializer;

    @SuppressWarnings("unchecked")
    Serialized(Class<?> type, SerializationFactory serializations, ByteSink sink)
        throws IOException {
      this.type = (Class<Object>) type;
      this.serializations = serializations;
      this.sink = sink;
      open();
    }

    private void open() throws IOException {
      int length = sink.length;
      Serializer<Object> opened = serializations.getSerializer(type);
      // Some Writables count on a DataOutputStream, which is what stock gives them.
      opened.open(
          new DataOutputStream(sink) {
            @Override
            public void write(int value) throws IOException {
              sink.write(value);
              written++;
            }

            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
              sink.write(bytes, offset, count);
              written += count;
            }
          });
      // As in stock, a stream header belongs to no record.
      sink.length = length;
      serializer = opened;
    }

    @Override
    void write(Object object) throws IOException {
      if (serializer == null) {
        open();
      }
      serializer.serialize(object);
    }

    @Override
    void recover() {
      serializer = null;
    }
  }
}
