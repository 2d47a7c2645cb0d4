package dev.spillway.internal.key;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the comparator makes of one field, as its answers to probes show. */
final class FieldOrder {
  /** So many values in the wrong order are very unlikely to look sorted. */
  private static final int REAL_VALUES = 8;

  final SampledField field;
  final FieldType type;

  /** 1 if it ascends, -1 if it descends, and 0 if it does not count. */
  final int direction;

  /** Two values that the comparator puts in this order; null if it has answered for none. */
  private final Reading lesser;

  private final Reading greater;

  private FieldOrder(
      SampledField field, FieldType type, int direction, Reading lesser, Reading greater) {
    this.field = field;
    this.type = type;
    this.direction = direction;
    this.lesser = lesser;
    this.greater = greater;
  }

  /** Returns null if none of the field's types fits the answers. */
  static FieldOrder of(SampledField field, Probes probes) throws IOException {
    List<Reading> real = field.distinctValues(REAL_VALUES);
    for (FieldType type : field.types) {
      List<Reading> values = type.probes(real.get(0));
      values.addAll(real);
      FieldOrder order = test(field, type, values, probes);
      if (order != null) {
        return order;
      }
    }
    // A type that is wrong only for values which the job does not have is as good.
    for (FieldType type : field.types) {
      FieldOrder order = real.size() > 1 ? test(field, type, real, probes) : null;
      if (order != null) {
        return order;
      }
    }
    return null;
  }

  private static FieldOrder test(
      SampledField field, FieldType type, List<Reading> values, Probes probes) {
    Map<Object, Reading> rising = new TreeMap<>();
    for (Reading value : values) {
      rising.put(type.decode(value), value);
    }
    FieldOrder order = null;
    Reading last = null;
    Reading lastKey = null;
    for (Reading value : rising.values()) {
      Reading key = probes.key(field, value, field, value);
      int sign = probes.compare(key, last == null ? key : lastKey);
      if (sign == Probes.UNANSWERED) {
        continue;
      }
      if (order != null && order.direction != sign) {
        return null;
      }
      if (last != null) {
        order = new FieldOrder(field, type, sign, sign > 0 ? last : value, sign > 0 ? value : last);
      }
      last = value;
      lastKey = key;
    }
    // A field that cannot change alone is a length or a count, or the tail that it measures.
    return order != null
        ? order
        : new FieldOrder(field, type, type == FieldType.TAIL ? 1 : 0, null, null);
  }

  /** Whether this field decides where the two disagree. */
  boolean outranks(FieldOrder other, Probes probes) {
    return lesser != null
        && other.lesser != null
        && probes.compare(
                probes.key(field, lesser, other.field, other.greater),
                probes.key(field, greater, other.field, other.lesser))
            == -1;
  }

  /** Compares this field of two keys of the sample. */
  @SuppressWarnings("unchecked")
  int compare(int first, int second) {
    Reading[] values = field.values;
    if (values[first] == null || values[second] == null) {
      return 0;
    }
    Comparable<Object> value = (Comparable<Object>) type.decode(values[first]);
    return direction * Integer.signum(value.compareTo(type.decode(values[second])));
  }

  /** As a layout has it, but for its rank. */
  @Override
  public String toString() {
    return type.nameFor(field.distinctValues(1).get(0))
        + (field.flag == null ? "" : field.isPresentIfSet ? ":if" : ":unless")
        + (direction > 0 ? "" : direction < 0 ? ":desc" : ":skip");
  }
}
