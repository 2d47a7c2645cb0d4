package dev.spillway.internal.key;

import java.util.List;
import org.apache.hadoop.io.RawComparator;

/** Asks a comparator of its own about keys that differ in chosen fields from one real key. */
final class Probes {
  /** The answer where a key is malformed, or the job's code throws. */
  static final int UNANSWERED = 2;

  /** A comparator that ignores its offsets must not pass for one that is right. */
  private static final int PADDING = 16;

  private final RawComparator<?> comparator;
  private final KeyReader reader;
  private final List<SampledField> fields;

  /** A value for each field, with all flags set so that their fields are there. */
  private final Reading[] base;

  Probes(RawComparator<?> comparator, KeyReader reader, List<SampledField> fields) {
    this.comparator = comparator;
    this.reader = reader;
    this.fields = fields;
    base = new Reading[fields.size()];
    for (int index = 0; index < base.length; index++) {
      SampledField field = fields.get(index);
      int key = 0;
      while (field.values[key] == null) {
        key++;
      }
      base[index] = field.values[key];
      if (field.flag != null) {
        base[fields.indexOf(field.flag)] = field.flag.values[key];
      }
    }
  }

  /**
   * The base key with other values in two fields, which may be the same; null if it is malformed.
   */
  Reading key(SampledField field, Reading value, SampledField other, Reading otherValue) {
    Reading[] values = base.clone();
    values[fields.indexOf(field)] = value;
    values[fields.indexOf(other)] = otherValue;
    Reading key = Reading.EMPTY;
    for (int index = 0; index < values.length; index++) {
      SampledField next = fields.get(index);
      if (next.flag == null || next.isPresentAfter(values[fields.indexOf(next.flag)])) {
        key = key.then(values[index]);
      }
    }
    return reader.accepts(key) ? key : null;
  }

  /**
   * Returns -1, 0, 1 or {@link #UNANSWERED}. It asks the raw method, which is the one that sorts.
   */
  int compare(Reading first, Reading second) {
    if (first == null || second == null) {
      return UNANSWERED;
    }
    int secondStart = PADDING + first.length() + PADDING;
    byte[] both = new byte[secondStart + second.length() + PADDING];
    System.arraycopy(first.bytes, 0, both, PADDING, first.length());
    System.arraycopy(second.bytes, 0, both, secondStart, second.length());
    try {
      return Integer.signum(
          comparator.compare(both, PADDING, first.length(), both, secondStart, second.length()));
    } catch (Throwable unseen) {
      return UNANSWERED;
    }
  }
}
