package dev.spillway.rig;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/**
 * A key of the shape of Accumulo's: where each of four parts ends, the parts with nothing between
 * them, a timestamp and a flag. Like that one, it has only {@code compareTo}, and reads each part
 * into a new array.
 */
public class CellKey implements WritableComparable<CellKey> {
  /** The row, the family, the qualifier and the visibility. */
  public final byte[][] parts = new byte[4][];

  public long timestamp;
  public boolean isDeleted;

  @Override
  public void write(DataOutput out) throws IOException {
    int end = 0;
    for (byte[] part : parts) {
      end += part.length;
      WritableUtils.writeVInt(out, end);
    }
    for (byte[] part : parts) {
      out.write(part);
    }
    WritableUtils.writeVLong(out, timestamp);
    out.writeBoolean(isDeleted);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    for (int part = 0, start = 0; part < parts.length; part++) {
      int end = WritableUtils.readVInt(in);
      parts[part] = new byte[end - start];
      start = end;
    }
    for (byte[] part : parts) {
      in.readFully(part);
    }
    timestamp = WritableUtils.readVLong(in);
    isDeleted = in.readBoolean();
  }

  @Override
  public int compareTo(CellKey other) {
    for (int part = 0; part < parts.length; part++) {
      byte[] ours = parts[part];
      byte[] theirs = other.parts[part];
      int sign = WritableComparator.compareBytes(ours, 0, ours.length, theirs, 0, theirs.length);
      if (sign != 0) {
        return sign;
      }
    }
    int byTime = Long.compare(other.timestamp, timestamp);
    return byTime != 0 ? byTime : Boolean.compare(other.isDeleted, isDeleted);
  }

  @Override
  public String toString() {
    return Arrays.deepToString(parts) + "@" + timestamp + (isDeleted ? " deleted" : "");
  }
}
