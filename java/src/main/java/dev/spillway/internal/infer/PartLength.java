package dev.spillway.internal.infer;

import java.util.ArrayList;
import java.util.List;

/**
 * An earlier field that gives the length of a part, or where it ends. Parts take such fields in the
 * order in which they were written.
 */
final class PartLength {
  /** Its place among the key's fields. */
  final int place;

  private final SampledField number;
  private final boolean isEnd;

  private PartLength(int place, SampledField number, boolean isEnd) {
    this.place = place;
    this.number = number;
    this.isEnd = isEnd;
  }

  /** The parts that may lie at {@code starts}, after the fields {@code before}. */
  static List<SampledField> partsAt(SampledKey[] keys, int[] starts, List<SampledField> before) {
    int firstUnused = 0;
    int[] inEarlierParts = new int[keys.length];
    for (SampledField field : before) {
      if (field.length != null) {
        firstUnused = field.length.place + 1;
        for (int key = 0; key < keys.length; key++) {
          inEarlierParts[key] += field.ends[key] - field.starts[key];
        }
      }
    }
    List<SampledField> parts = new ArrayList<>();
    for (int place = firstUnused; place < before.size(); place++) {
      // The first part ends at its length.
      for (boolean isEnd : firstUnused == 0 ? new boolean[] {false} : new boolean[] {true, false}) {
        PartLength length = new PartLength(place, before.get(place), isEnd);
        SampledField part = length.isPossible() ? length.cut(keys, starts, inEarlierParts) : null;
        // Any 0 could be the length of an empty part, but only one after another length is likely.
        if (part != null && (part.width() > 0 || place > 0 && place == firstUnused)) {
          parts.add(part);
        }
      }
    }
    return parts;
  }

  private boolean isPossible() {
    FieldType type = number.types[0];
    return number.condition == null
        && (type == FieldType.VLONG || type == FieldType.SIGNED && number.width() <= Integer.BYTES);
  }

  /** Returns null unless each key has such a part. */
  private SampledField cut(SampledKey[] keys, int[] starts, int[] inEarlierParts) {
    int[] ends = new int[keys.length];
    for (int key = 0; key < keys.length; key++) {
      long length = valueIn(key) - (isEnd ? inEarlierParts[key] : 0);
      if (length != 0 && !keys[key].allows(SampledKey.Call.BLOCK, starts[key], length)) {
        return null;
      }
      ends[key] = starts[key] + (int) length;
    }
    return SampledField.part(keys, starts, ends, this);
  }

  private long valueIn(int key) {
    return number.valueIn(
        key, number.types[0] == FieldType.VLONG ? FieldType.VLONG : FieldType.FIXED);
  }

  /** As a layout has it. A byte that has never had its high bit is most likely a vint. */
  @Override
  public String toString() {
    boolean isSmallByte = number.width() == 1;
    for (int key = 0; key < number.starts.length && isSmallByte; key++) {
      isSmallByte = valueIn(key) <= Byte.MAX_VALUE;
    }
    boolean isVint = isSmallByte || number.types[0] == FieldType.VLONG;
    return (isVint ? "vint" : FieldType.SIGNED.nameFor(number.width()))
        + (isEnd ? ":end" : ":length");
  }
}
