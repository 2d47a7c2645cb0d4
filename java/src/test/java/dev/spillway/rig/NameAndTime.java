package dev.spillway.rig;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** A typical job's own key: by name, then the latest time first. It registers no comparator. */
public final class NameAndTime implements WritableComparable<NameAndTime> {
  public static final String LAYOUT = "text,long:desc";

  public final Text name = new Text();
  public long time;

  public NameAndTime() {}

  public NameAndTime(String name, long time) {
    this.name.set(name);
    this.time = time;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    name.write(out);
    out.writeLong(time);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    name.readFields(in);
    time = in.readLong();
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + Long.hashCode(time);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof NameAndTime && compareTo((NameAndTime) other) == 0;
  }

  @Override
  public int compareTo(NameAndTime other) {
    int byName = name.compareTo(other.name);
    return byName != 0 ? byName : Long.compare(other.time, time);
  }

  @Override
  public String toString() {
    return name + "@" + time;
  }

  public static final class Raw extends WritableComparator {
    public Raw() {
      super(NameAndTime.class);
    }

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      int name1 = s1 + WritableUtils.decodeVIntSize(b1[s1]);
      int name2 = s2 + WritableUtils.decodeVIntSize(b2[s2]);
      int time1 = s1 + l1 - Long.BYTES;
      int time2 = s2 + l2 - Long.BYTES;
      int byName = compareBytes(b1, name1, time1 - name1, b2, name2, time2 - name2);
      return byName != 0 ? byName : Long.compare(readLong(b2, time2), readLong(b1, time1));
    }
  }
}
