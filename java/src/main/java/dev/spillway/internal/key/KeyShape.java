package dev.spillway.internal.key;

import dev.spillway.internal.key.SampledField.Condition;
import java.util.ArrayList;
import java.util.List;

/** Searches the ways to cut keys into fields for one that explains the comparator's answers. */
final class KeyShape {
  /** Each flag and each doubtful byte multiplies those ways, so the search is bounded. */
  private static final int MAX_STEPS = 400;

  private final Reading[] keys;
  private final List<Answer> answers;
  private final List<SampledField> fields = new ArrayList<>();
  private int steps;
  private String layout;

  /** The fields that have taken the most of the keys' bytes, and how many those are. */
  private List<SampledField> furthest = new ArrayList<>();

  private long furthestBytes;

  private KeyShape(Reading[] keys, List<Answer> answers) {
    this.keys = keys;
    this.answers = answers;
  }

  /** Returns null if it finds none. */
  static String layoutOf(Reading[] keys, List<Answer> answers) {
    KeyShape shape = new KeyShape(keys, answers);
    boolean isWatched = false;
    for (Reading key : keys) {
      isWatched |= key.isWatched();
    }
    if (isWatched && shape.parseRest(new int[keys.length])) {
      return shape.layout;
    }
    // The comparator may take the rest of the key, or all of it, as bytes.
    boolean fits = shape.fitsWithTail(shape.furthest.size());
    for (int count = 0; count < shape.furthest.size() && !fits; count++) {
      fits = shape.fitsWithTail(count);
    }
    return shape.layout;
  }

  private boolean fits(List<SampledField> whole) {
    layout = Ranking.layoutOf(whole, answers);
    return layout != null;
  }

  private boolean fitsWithTail(int count) {
    List<SampledField> whole = new ArrayList<>(furthest.subList(0, count));
    SampledField tail =
        SampledField.tail(keys, count == 0 ? new int[keys.length] : whole.get(count - 1).ends);
    if (!tail.isEmpty()) {
      whole.add(tail);
    }
    return fits(whole);
  }

  /** Whether some fields from {@code starts} on take each key to its end, and fit. */
  private boolean parseRest(int[] starts) {
    long taken = 0;
    boolean hasEnded = true;
    for (int key = 0; key < keys.length; key++) {
      taken += starts[key];
      hasEnded &= starts[key] == keys[key].bytes.length;
    }
    if (taken > furthestBytes) {
      furthest = new ArrayList<>(fields);
      furthestBytes = taken;
    }
    return hasEnded ? fits(fields) : parseNext(starts, null);
  }

  /** Like {@link #parseRest}, with one field or more under {@code condition} if there is one. */
  private boolean parseNext(int[] starts, Condition condition) {
    // One more may become the tail.
    if (++steps > MAX_STEPS || fields.size() == KeyLayout.MAX_RANKED - 1) {
      return false;
    }
    for (SampledField field : NextField.candidates(keys, starts, condition)) {
      fields.add(field);
      if (parseRest(field.ends)
          || (condition == null ? parseAsFlag(field) : parseNext(field.ends, condition))) {
        return true;
      }
      fields.remove(fields.size() - 1);
    }
    return false;
  }

  /** Tries the last field as one on which the next ones depend. */
  private boolean parseAsFlag(SampledField last) {
    if (!last.mayBeFlag()) {
      return false;
    }
    SampledField flag = last.withTypes(FieldType.BOOLEAN);
    fields.set(fields.size() - 1, flag);
    return parseNext(flag.ends, new Condition(flag, true))
        || parseNext(flag.ends, new Condition(flag, false));
  }
}
