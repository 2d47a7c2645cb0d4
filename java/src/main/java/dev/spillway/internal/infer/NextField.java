package dev.spillway.internal.infer;

import dev.spillway.internal.infer.SampledField.Condition;
import dev.spillway.internal.infer.SampledKey.Call;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.WritableUtils;

/**
 * Finds what may come next in all of the keys. There can be several answers: a small number takes
 * one byte in any encoding, and an empty string looks like a 0.
 */
final class NextField {
  private static final int NO_FIT = -1;

  /** What {@code zigzag} takes at most. */
  private static final int LONGEST_VARINT = 10;

  private final SampledKey[] keys;
  private final int[] starts;
  private final Condition condition;

  private final List<SampledField> strings = new ArrayList<>();
  private final List<SampledField> numbers = new ArrayList<>();
  private final List<SampledField> emptyStrings = new ArrayList<>();

  /** The first watched key that has the field, or the number of keys if there is none. */
  private int watched;

  /** The condition may be null. */
  NextField(SampledKey[] keys, int[] starts, Condition condition) {
    this.keys = keys;
    this.starts = starts;
    this.condition = condition;
    while (watched < keys.length && !(keys[watched].isWatched() && isIn(watched))) {
      watched++;
    }
  }

  /** Whether {@code readFields} has shown how it starts. */
  boolean isWatched() {
    return watched < keys.length;
  }

  /** The fields that it may be, the likeliest first. Call it once. */
  List<SampledField> candidates() {
    if (isWatched()) {
      Call call = keys[watched].callAt(starts[watched]);
      if (call == Call.CONTENT) {
        // Any bytes would pass for a number or an empty string, but few for a length that fits.
        addStringsReadBy(Call.INT, Integer.BYTES);
        addStringsReadBy(Call.SHORT, Short.BYTES);
        addStringsReadBy(Call.BYTE, Byte.BYTES);
        return strings;
      } else if (call != null && call != Call.NONE) {
        addReadBy(call, keys[watched].widthOfCall(starts[watched]));
      }
    } else {
      addReadBy(Call.LONG, Long.BYTES);
      addReadBy(Call.INT, Integer.BYTES);
      addReadBy(Call.SHORT, Short.BYTES);
      addReadBy(Call.BYTE, Byte.BYTES);
    }
    List<SampledField> all = new ArrayList<>(strings);
    all.addAll(numbers);
    all.addAll(emptyStrings);
    return all;
  }

  private boolean isIn(int key) {
    return condition == null || condition.holds(key);
  }

  /** Adds the fields whose reading starts with {@code call}, which takes {@code width} bytes. */
  private void addReadBy(Call call, int width) {
    SampledField fixed = parse(call, width, FieldType.FIXED);
    if (fixed == null) {
      return;
    }
    FieldType[] types = typesOf(call, width);
    addStringsReadBy(call, width);
    if (call == Call.BYTE) {
      // A vint of one byte is in the order of a byte, but a varint is not.
      addIfLonger(parse(call, width, FieldType.VLONG), fixed);
      SampledField zigzag = parse(call, width, FieldType.ZIGZAG);
      if (zigzag != null && !addIfLonger(zigzag, fixed)) {
        types = new FieldType[] {FieldType.SIGNED, FieldType.ZIGZAG};
      }
    }
    numbers.add(fixed.withTypes(types));
  }

  private void addStringsReadBy(Call call, int width) {
    if (call == Call.BYTE) {
      addString(call, width, FieldType.TEXT, FieldType.TEXT_UTF16);
    } else if (call == Call.SHORT) {
      addString(call, width, FieldType.UTF);
    } else if (call == Call.INT) {
      addString(call, width, FieldType.BYTES, FieldType.BYTES_UTF16);
    }
  }

  private boolean addIfLonger(SampledField number, SampledField oneByte) {
    return number != null && !Arrays.equals(number.ends, oneByte.ends) && numbers.add(number);
  }

  private void addString(Call call, int width, FieldType... types) {
    SampledField string = parse(call, width, types[0]);
    if (string != null) {
      (string.width() > width ? strings : emptyStrings).add(string.withTypes(types));
    }
  }

  private static FieldType[] typesOf(Call call, int width) {
    if (call == Call.BOOLEAN) {
      return new FieldType[] {FieldType.BOOLEAN};
    } else if (call == Call.FLOAT || call == Call.DOUBLE) {
      return new FieldType[] {FieldType.REAL, FieldType.SIGNED, FieldType.FIXED};
    } else if (width == Integer.BYTES || width == Long.BYTES) {
      return new FieldType[] {FieldType.SIGNED, FieldType.FIXED, FieldType.REAL};
    }
    return width <= Short.BYTES
        ? new FieldType[] {FieldType.SIGNED, FieldType.FIXED}
        : new FieldType[] {FieldType.FIXED};
  }

  /** Returns null unless each key that has the field has a value of {@code type} there. */
  private SampledField parse(Call call, int width, FieldType type) {
    int[] ends = starts.clone();
    for (int key = 0; key < keys.length; key++) {
      if (isIn(key)) {
        boolean begins = keys[key].allows(call, starts[key], width);
        ends[key] = begins ? endOf(type, keys[key], starts[key], width) : NO_FIT;
        if (ends[key] == NO_FIT) {
          return null;
        }
      }
    }
    return new SampledField(keys, starts, ends, condition, type);
  }

  private static int endOf(FieldType type, SampledKey key, int start, int width) {
    int end = start;
    switch (type) {
      case FIXED:
        return start + width;
      case VLONG:
        for (; end < start + WritableUtils.decodeVIntSize(key.bytes[start]); end++) {
          if (!key.allows(Call.BYTE, end, 1)) {
            return NO_FIT;
          }
        }
        return end;
      case ZIGZAG:
        while (end < start + LONGEST_VARINT && key.allows(Call.BYTE, end, 1)) {
          if (key.bytes[end++] >= 0) {
            return end;
          }
        }
        return NO_FIT;
      default:
        FieldType header = type == FieldType.TEXT ? FieldType.VLONG : FieldType.FIXED;
        int body = endOf(header, key, start, width);
        if (body == NO_FIT) {
          return NO_FIT;
        }
        long length = header.number(key.bytes, start, body);
        return length == 0 || key.allows(Call.BLOCK, body, length) ? body + (int) length : NO_FIT;
    }
  }
}
