package dev.spillway.rig;

import java.nio.ByteBuffer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Orders keys of the shape of Druid's: a {@code BytesWritable} that holds a group's length, the
 * group, and the bytes by which the group is sorted. No {@code readFields} shows those parts.
 */
public final class GroupThenRest extends WritableComparator {
  private static final int GROUP_START = 2 * Integer.BYTES;

  public static byte[] pack(byte[] group, byte[] rest) {
    ByteBuffer packed = ByteBuffer.allocate(Integer.BYTES + group.length + rest.length);
    return packed.putInt(group.length).put(group).put(rest).array();
  }

  public GroupThenRest() {
    super(BytesWritable.class);
  }

  @Override
  public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
    int group1 = readInt(b1, s1 + Integer.BYTES);
    int group2 = readInt(b2, s2 + Integer.BYTES);
    int byGroup = compareBytes(b1, s1 + GROUP_START, group1, b2, s2 + GROUP_START, group2);
    if (byGroup != 0) {
      return byGroup;
    }
    int rest1 = GROUP_START + group1;
    int rest2 = GROUP_START + group2;
    return compareBytes(b1, s1 + rest1, l1 - rest1, b2, s2 + rest2, l2 - rest2);
  }
}
