package dev.spillway.internal.infer;

/** Where one field lies in each of the keys. */
final class SampledField {
  private final SampledKey[] keys;
  final int[] starts;
  final int[] ends;

  /** The types that it may have, the likeliest first. */
  final FieldType[] types;

  /** Null if all keys have the field. */
  final Condition condition;

  /** Null unless an earlier field gives its length. */
  final PartLength length;

  /** A field is written only after one value of a flag. */
  static final class Condition {
    final SampledField flag;
    final boolean ifSet;

    Condition(SampledField flag, boolean ifSet) {
      this.flag = flag;
      this.ifSet = ifSet;
    }

    boolean holds(int key) {
      return (flag.firstByte(key) != 0) == ifSet;
    }
  }

  SampledField(
      SampledKey[] keys, int[] starts, int[] ends, Condition condition, FieldType... types) {
    this(keys, starts, ends, condition, null, types);
  }

  private SampledField(
      SampledKey[] keys,
      int[] starts,
      int[] ends,
      Condition condition,
      PartLength length,
      FieldType[] types) {
    this.length = length;
    this.keys = keys;
    this.starts = starts;
    this.ends = ends;
    this.condition = condition;
    this.types = types;
  }

  /** The keys' bytes from {@code starts} on. */
  static SampledField tail(SampledKey[] keys, int[] starts) {
    int[] ends = new int[keys.length];
    for (int key = 0; key < keys.length; key++) {
      ends[key] = keys[key].bytes.length;
    }
    return new SampledField(keys, starts, ends, null, FieldType.TAIL);
  }

  static SampledField part(SampledKey[] keys, int[] starts, int[] ends, PartLength length) {
    FieldType[] types = {FieldType.PART, FieldType.PART_UTF16};
    return new SampledField(keys, starts, ends, null, length, types);
  }

  SampledField withTypes(FieldType... others) {
    return new SampledField(keys, starts, ends, condition, length, others);
  }

  boolean isIn(int key) {
    return condition == null || condition.holds(key);
  }

  /** The length of its longest value. */
  int width() {
    int width = 0;
    for (int key = 0; key < keys.length; key++) {
      width = Math.max(width, ends[key] - starts[key]);
    }
    return width;
  }

  long valueIn(int key, FieldType type) {
    return type.number(keys[key].bytes, starts[key], ends[key]);
  }

  private byte firstByte(int key) {
    return keys[key].bytes[starts[key]];
  }

  /** Whether it is a byte that is 0 in some keys, and has one other value in the others. */
  boolean mayBeFlag() {
    if (width() != 1 || length != null) {
      return false;
    }
    boolean hasZero = false;
    byte other = 0;
    for (int key = 0; key < keys.length; key++) {
      byte value = firstByte(key);
      if (value != 0 && other != 0 && value != other) {
        return false;
      }
      hasZero |= value == 0;
      other |= value;
    }
    return hasZero && other != 0;
  }

  /** Compares the field in two keys that have it, and returns -1, 0 or 1. */
  int compare(FieldType type, int first, int second) {
    return Integer.signum(
        type.compare(
            keys[first].bytes,
            starts[first],
            ends[first],
            keys[second].bytes,
            starts[second],
            ends[second]));
  }
}
