package dev.spillway.internal.infer;

import dev.spillway.internal.infer.SampledField.Condition;
import dev.spillway.internal.key.KeyLayout;
import java.util.ArrayList;
import java.util.List;

/** Searches the ways to cut keys into fields for one that explains the comparator's answers. */
final class KeyShape {
  /** Each flag and each doubtful byte multiplies those ways, so the search is bounded. */
  private static final int MAX_STEPS = 400;

  /** So many optional fields that the sample lacked may be told from their bytes alone. */
  private static final int MOST_UNWATCHED = 4;

  private final SampledKey[] keys;
  private final List<Answer> answers;
  private final List<SampledField> fields = new ArrayList<>();
  private String layout;

  /** What the running search may still do. */
  private int stepsLeft;

  private int unwatchedLeft;
  private boolean mayEndInTail;

  private KeyShape(SampledKey[] keys, List<Answer> answers) {
    this.keys = keys;
    this.answers = answers;
  }

  /** Returns null if it finds none. */
  static String layoutOf(SampledKey[] keys, List<Answer> answers) {
    KeyShape shape = new KeyShape(keys, answers);
    // Each search finds more layouts that fit by chance than the one before. A comparator may take
    // the whole key as bytes, or the rest of it.
    boolean fits =
        shape.search(0, false) || shape.fitsWithTail(new int[keys.length]) || shape.search(0, true);
    for (int unwatched = 1; unwatched <= MOST_UNWATCHED && !fits; unwatched++) {
      fits = shape.search(unwatched, false);
    }
    if (fits) {
      return shape.layout;
    }
    SampledKey[] opened = new SampledKey[keys.length];
    for (int key = 0; key < keys.length; key++) {
      opened[key] = keys[key].withOpenBlocks();
    }
    KeyShape inBlocks = new KeyShape(opened, answers);
    return inBlocks.search(0, false) || inBlocks.search(0, true) ? inBlocks.layout : null;
  }

  private boolean search(int unwatched, boolean withTail) {
    stepsLeft = MAX_STEPS;
    unwatchedLeft = unwatched;
    mayEndInTail = withTail;
    return parseRest(new int[keys.length]);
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
    return parseNext(starts, null) || mayEndInTail && fitsWithTail(starts);
  }

  /** Like {@link #parseRest}, with one field or more under {@code condition} if there is one. */
  private boolean parseNext(int[] starts, Condition condition) {
    // One more may become the tail.
    if (--stepsLeft < 0 || fields.size() == KeyLayout.MAX_RANKED - 1) {
      return false;
    }
    NextField next = new NextField(keys, starts, condition);
    int unwatched = next.isWatched() ? 0 : 1;
    if (unwatched > (condition == null ? 0 : unwatchedLeft)) {
      return false;
    }
    unwatchedLeft -= unwatched;
    List<SampledField> candidates =
        condition == null ? PartLength.partsAt(keys, starts, fields) : new ArrayList<>();
    candidates.addAll(next.candidates());
    for (SampledField field : candidates) {
      fields.add(field);
      if (parseRest(field.ends)
          || (condition == null ? parseAsFlag(field) : parseNext(field.ends, condition))) {
        return true;
      }
      fields.remove(fields.size() - 1);
    }
    unwatchedLeft += unwatched;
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
