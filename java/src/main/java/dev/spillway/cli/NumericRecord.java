package dev.spillway.cli;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** A record as its numbers, and a digest of all else in it: its shape. */
final class NumericRecord implements Writable {
  final MD5Hash shape = new MD5Hash();
  final List<Quantity> numbers = new ArrayList<>();

  /** Its place in its output, from 1. */
  long position;

  String shown = "";

  /** The largest relative difference, which is infinite unless the two differ at most by noise. */
  double noiseBetween(NumericRecord other, Tolerance tolerance) {
    double largest = shape.equals(other.shape) ? 0 : Double.POSITIVE_INFINITY;
    for (int at = 0; Double.isFinite(largest) && at < numbers.size(); at++) {
      largest = Math.max(largest, tolerance.noiseBetween(numbers.get(at), other.numbers.get(at)));
    }
    return largest;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    shape.write(out);
    out.writeLong(position);
    Text.writeString(out, shown);
    out.writeInt(numbers.size());
    for (Quantity number : numbers) {
      number.write(out);
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    shape.readFields(in);
    position = in.readLong();
    shown = Text.readString(in);
    numbers.clear();
    for (int left = in.readInt(); left > 0; left--) {
      numbers.add(Quantity.read(in));
    }
  }

  /** Takes a record's pieces in order. */
  static final class Builder {
    /** It stands where a length would, so no bytes of a record can imitate it. */
    private static final int NUMBER = -1;

    private final NumericRecord record = new NumericRecord();
    private final DataOutputBuffer shape = new DataOutputBuffer();

    void addExact(byte[] bytes, int start, int end) throws IOException {
      shape.writeInt(end - start);
      shape.write(bytes, start, end - start);
    }

    void add(Quantity number) throws IOException {
      shape.writeInt(NUMBER);
      record.numbers.add(number);
    }

    NumericRecord build() {
      record.shape.set(MD5Hash.digest(shape.getData(), 0, shape.getLength()));
      return record;
    }
  }
}
