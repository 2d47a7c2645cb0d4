package dev.spillway.internal.key;

import dev.spillway.internal.key.Reading.Call;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.io.WritableUtils;

/** Finds the fields of a sample's keys in the calls that read them. */
final class KeyShape {
  /** Each flag multiplies the ways in which keys can be parsed, so the search is bounded. */
  private static final int MAX_STEPS = 400;

  private static final int NO_FIT = -1;

  private final KeyReader reader;
  private final Reading[] keys;
  private final List<SampledField> fields = new ArrayList<>();
  private int steps;

  /** The first fields of the keys, or all if one layout describes them. */
  static List<SampledField> of(KeyReader reader, Reading[] keys) throws IOException {
    KeyShape shape = new KeyShape(reader, keys);
    int[] at = new int[keys.length];
    if (!shape.parseRest(at)) {
      for (SampledField field; (field = shape.next(at, null, false)) != null; ) {
        shape.fields.add(field);
      }
    }
    return shape.fields;
  }

  /** The first {@code count} of {@code fields}, and then the keys' other bytes if there are any. */
  static List<SampledField> withTail(Reading[] keys, List<SampledField> fields, int count) {
    List<SampledField> kept = new ArrayList<>(fields.subList(0, count));
    Reading[] tails = new Reading[keys.length];
    boolean hasTail = false;
    for (int key = 0; key < keys.length; key++) {
      int start = 0;
      for (SampledField field : kept) {
        start += field.values[key] == null ? 0 : field.values[key].length();
      }
      tails[key] = keys[key].slice(start, keys[key].length());
      hasTail |= start < keys[key].length();
    }
    if (hasTail) {
      kept.add(new SampledField(tails, FieldType.TAIL));
    }
    return kept;
  }

  private KeyShape(KeyReader reader, Reading[] keys) {
    this.reader = reader;
    this.keys = keys;
  }

  /** Adds the fields from {@code start} on if they take each key to its end, or else none. */
  private boolean parseRest(int[] start) throws IOException {
    boolean hasEnded = true;
    for (int key = 0; key < keys.length; key++) {
      hasEnded &= start[key] == keys[key].length();
    }
    if (hasEnded || ++steps > MAX_STEPS) {
      return hasEnded;
    }
    int[] at = start.clone();
    SampledField field = next(at, null, false);
    if (field == null) {
      return false;
    }
    fields.add(field);
    if (parseRest(at)) {
      return true;
    }
    if (mayBeFlag(field) && (parseOptional(at, field, true) || parseOptional(at, field, false))) {
      field.types = Collections.singletonList(FieldType.BOOLEAN);
      return true;
    }
    fields.remove(field);
    return false;
  }

  private static boolean mayBeFlag(SampledField field) {
    List<Reading> values = field.distinctValues(3);
    return values.size() == 2
        && values.get(0).length() == 1
        && values.get(1).length() == 1
        && (values.get(0).bytes[0] == 0 || values.get(1).bytes[0] == 0);
  }

  /** Tries ever more fields as those that depend on {@code flag}. */
  private boolean parseOptional(int[] start, SampledField flag, boolean ifSet) throws IOException {
    int before = fields.size();
    int[] at = start.clone();
    for (SampledField field; steps <= MAX_STEPS && (field = next(at, flag, ifSet)) != null; ) {
      fields.add(field);
      if (parseRest(at)) {
        return true;
      }
    }
    fields.subList(before, fields.size()).clear();
    return false;
  }

  /** The field at {@code at}, which moves past it; or null if the keys have none in common. */
  private SampledField next(int[] at, SampledField flag, boolean ifSet) throws IOException {
    List<Integer> present = new ArrayList<>();
    for (int key = 0; key < keys.length; key++) {
      if (flag == null || (flag.values[key].bytes[0] != 0) == ifSet) {
        present.add(key);
      }
    }
    // One more may become the tail.
    SampledField field = fields.size() < KeyLayout.MAX_RANKED - 1 ? recognize(at, present) : null;
    if (field != null) {
      field.flag = flag;
      field.isPresentIfSet = ifSet;
      for (int key : present) {
        at[key] += field.values[key].length();
      }
    }
    return field;
  }

  private SampledField recognize(int[] at, List<Integer> present) throws IOException {
    int first = present.get(0);
    Call call = keys[first].callAt(at[first]);
    for (int key : present) {
      if (call == null || call == Call.NONE || keys[key].callAt(at[key]) != call) {
        return null;
      }
    }
    Reading[] values = slices(at, present, FieldType.TEXT);
    if (values != null && call == Call.BYTE) {
      return new SampledField(values, FieldType.TEXT, FieldType.TEXT_UTF16);
    } else if (values != null && call == Call.INT) {
      return new SampledField(values, FieldType.BYTES, FieldType.BYTES_UTF16);
    } else if (values != null) {
      return new SampledField(values, FieldType.UTF);
    }
    for (FieldType type : Arrays.asList(FieldType.VLONG, FieldType.ZIGZAG)) {
      values = call == Call.BYTE ? slices(at, present, type) : null;
      // Small numbers take one byte in any encoding, so the key is asked to read a large one.
      if (values != null && readsLarge(type, keys[first], at[first], values[first].length())) {
        return new SampledField(values, type);
      }
    }
    values = slices(at, present, FieldType.FIXED);
    return values == null ? null : new SampledField(values, typesOf(call, values[first].length()));
  }

  private boolean readsLarge(FieldType type, Reading key, int start, int length)
      throws IOException {
    // It takes three bytes as a vint and two as a varint, and neither reader takes the other's.
    Reading large = type.variable(256);
    return reader.accepts(
        key.slice(0, start).then(large).then(key.slice(start + length, key.length())));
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

  /**
   * Each present key's value if all have the form of {@code type}, or else null. {@code TEXT}
   * stands for any bytes after their length.
   */
  private Reading[] slices(int[] at, List<Integer> present, FieldType type) {
    Reading[] values = new Reading[keys.length];
    boolean hasBlock = false;
    for (int key : present) {
      int end = endOf(type, keys[key], at[key]);
      if (end == NO_FIT) {
        return null;
      }
      values[key] = keys[key].slice(at[key], end);
      if (type == FieldType.FIXED && values[key].length() != values[present.get(0)].length()) {
        return null;
      }
      hasBlock |= Arrays.asList(values[key].calls).contains(Call.BLOCK);
    }
    return hasBlock || type != FieldType.TEXT ? values : null;
  }

  private static int endOf(FieldType type, Reading key, int start) {
    int end = start;
    switch (type) {
      case VLONG:
        for (; end < start + WritableUtils.decodeVIntSize(key.bytes[start]); end++) {
          if (key.callAt(end) != Call.BYTE) {
            return NO_FIT;
          }
        }
        return end;
      case ZIGZAG:
        while (key.callAt(end) == Call.BYTE) {
          if (key.bytes[end++] >= 0) {
            return end;
          }
        }
        return NO_FIT;
      case TEXT:
        return endOfString(key, start);
      default:
        return key.endOfCall(start);
    }
  }

  private static int endOfString(Reading key, int start) {
    Call call = key.callAt(start);
    int body =
        call == Call.BYTE
            ? endOf(FieldType.VLONG, key, start)
            : call == Call.SHORT || call == Call.INT ? key.endOfCall(start) : NO_FIT;
    if (body == NO_FIT) {
      return NO_FIT;
    }
    byte[] header = Arrays.copyOfRange(key.bytes, start, body);
    long length =
        call == Call.BYTE ? FieldType.vlong(header) : new BigInteger(1, header).longValue();
    boolean hasBody = key.callAt(body) == Call.BLOCK && key.endOfCall(body) == body + length;
    return length == 0 || hasBody ? body + (int) length : NO_FIT;
  }
}
