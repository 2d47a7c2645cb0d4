package dev.spillway.internal.key;

import dev.spillway.internal.key.SampledField.Condition;
import java.util.ArrayList;
import java.util.List;

/** Searches the ways to cut keys into fields for one that explains the comparator's answers. */
final class KeyShape {
  /** Each flag and each doubtful byte multiplies those ways, so the search is bounded. */
  private static final int MAX_STEPS = 400;

  /** What a search tries. Each finds more layouts that fit by chance than the one before. */
  private enum Search {
    /** Fields that {@code readFields} has shown, up to each key's end. */
    WATCHED_FIELDS,
    /** The comparator may take the whole key as bytes. */
    ONLY_A_TAIL,
    /** It may take the rest so, or the rest may have no layout and not count. */
    WATCHED_FIELDS_AND_A_TAIL,
    /** Also optional fields that only keys after the sample have. */
    UNWATCHED_FIELDS
  }

  private final Reading[] keys;
  private final List<Answer> answers;
  private final Search search;
  private final List<SampledField> fields = new ArrayList<>();
  private int steps;
  private String layout;

  private KeyShape(Reading[] keys, List<Answer> answers, Search search) {
    this.keys = keys;
    this.answers = answers;
    this.search = search;
  }

  /** Returns null if it finds none. */
  static String layoutOf(Reading[] keys, List<Answer> answers) {
    for (Search search : Search.values()) {
      KeyShape shape = new KeyShape(keys, answers, search);
      int[] starts = new int[keys.length];
      if (search == Search.ONLY_A_TAIL ? shape.fitsWithTail(starts) : shape.parseRest(starts)) {
        return shape.layout;
      }
    }
    return null;
  }

  private boolean fits(List<SampledField> whole) {
    layout = Ranking.layoutOf(whole, answers);
    return layout != null;
  }

  private boolean fitsWithTail(int[] starts) {
    List<SampledField> whole = new ArrayList<>(fields);
    whole.add(SampledField.tail(keys, starts));
    return fits(whole);
  }

  /** Whether some fields from {@code starts} on take each key to its end, and fit. */
  private boolean parseRest(int[] starts) {
    boolean hasEnded = true;
    for (int key = 0; key < keys.length; key++) {
      hasEnded &= starts[key] == keys[key].bytes.length;
    }
    if (hasEnded) {
      return fits(fields);
    }
    return parseNext(starts, null)
        || search == Search.WATCHED_FIELDS_AND_A_TAIL && fitsWithTail(starts);
  }

  /** Like {@link #parseRest}, with one field or more under {@code condition} if there is one. */
  private boolean parseNext(int[] starts, Condition condition) {
    // One more may become the tail.
    if (++steps > MAX_STEPS || fields.size() == KeyLayout.MAX_RANKED - 1) {
      return false;
    }
    boolean mayBeUnwatched = search == Search.UNWATCHED_FIELDS && condition != null;
    for (SampledField field : NextField.candidates(keys, starts, condition, mayBeUnwatched)) {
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
