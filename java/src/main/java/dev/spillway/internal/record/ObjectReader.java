package dev.spillway.internal.record;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.Deserializer;

/** Deserializes keys, or values, into a reused object. The commonest Writables are set directly. */
abstract class ObjectReader {
  abstract Object read(byte[] bytes, int start, int length) throws IOException;

  static ObjectReader of(Class<?> type, boolean isWritable, RecordTypes types) throws IOException {
    if (isWritable && type == Text.class) {
      return new OfText();
    } else if (isWritable && type == IntWritable.class) {
      return new OfInt();
    } else if (isWritable && type == LongWritable.class) {
      return new OfLong();
    }
    return new Deserialized<>(types.newSerializations().getDeserializer(type));
  }

  private static final class OfText extends ObjectReader {
    private final Text text = new Text();

    @Override
    Object read(byte[] bytes, int start, int length) {
      int header = WritableUtils.decodeVIntSize(bytes[start]);
      text.set(bytes, start + header, length - header);
      return text;
    }
  }

  private static final class OfInt extends ObjectReader {
    private final IntWritable number = new IntWritable();

    @Override
    Object read(byte[] bytes, int start, int length) {
      number.set(WritableComparator.readInt(bytes, start));
      return number;
    }
  }

  private static final class OfLong extends ObjectReader {
    private final LongWritable number = new LongWritable();

    @Override
    Object read(byte[] bytes, int start, int length) {
      number.set(WritableComparator.readLong(bytes, start));
      return number;
    }
  }

  private static final class Deserialized<T> extends ObjectReader {
    private final DataInputBuffer in = new DataInputBuffer();
    private final Deserializer<T> deserializer;
    private T object;

    Deserialized(Deserializer<T> deserializer) throws IOException {
      this.deserializer = deserializer;
      deserializer.open(in);
    }

    @Override
    Object read(byte[] bytes, int start, int length) throws IOException {
      in.reset(bytes, start, length);
      object = deserializer.deserialize(object);
      return object;
    }
  }
}
