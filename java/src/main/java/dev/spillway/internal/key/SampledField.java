package dev.spillway.internal.key;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One field of all keys in a sample. */
final class SampledField {
  /** For each key, its value, or null if it lacks the field. */
  final Reading[] values;

  /** The types that it may have, the likeliest first. */
  List<FieldType> types;

  /** The field on whose value its presence depends, or null. */
  SampledField flag;

  boolean isPresentIfSet;

  SampledField(Reading[] values, FieldType... types) {
    this.values = values;
    this.types = Arrays.asList(types);
  }

  boolean isPresentAfter(Reading flagValue) {
    return (flagValue.bytes[0] != 0) == isPresentIfSet;
  }

  /** Its first distinct values. */
  List<Reading> distinctValues(int most) {
    Map<ByteBuffer, Reading> distinct = new LinkedHashMap<>();
    for (int key = 0; key < values.length && distinct.size() < most; key++) {
      if (values[key] != null) {
        distinct.put(ByteBuffer.wrap(values[key].bytes), values[key]);
      }
    }
    return new ArrayList<>(distinct.values());
  }
}
