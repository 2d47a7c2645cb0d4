package dev.spillway.internal.infer;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Finds the fields that count, and their ranks. The first is one that explains every answer whose
 * keys differ in it, the next does so for the keys that tie in the first, and so on. Taking any
 * such field leaves the rest explainable if it was before, so there is no need to go back.
 */
final class Ranking {
  private final List<SampledField> fields;
  private final List<Answer> answers;

  /** In the order of writing; null for a field that does not count, or is not settled. */
  private final FieldOrder[] orders;

  /** In the same order; null unless the field gives the length of a part. Those never count. */
  private final PartLength[] lengths;

  /** The places of the fields that count, by rank. */
  private final List<Integer> ranked = new ArrayList<>();

  private Ranking(List<SampledField> fields, List<Answer> answers) {
    this.fields = fields;
    this.answers = answers;
    orders = new FieldOrder[fields.size()];
    lengths = new PartLength[fields.size()];
    for (SampledField field : fields) {
      if (field.length != null) {
        lengths[field.length.place] = field.length;
      }
    }
  }

  /** Returns null if no layout of these fields gives all the answers. */
  static String layoutOf(List<SampledField> fields, List<Answer> answers) {
    Ranking ranking = new Ranking(fields, answers);
    for (List<Answer> open = answers; !areAllEqual(open); ) {
      FieldOrder next = ranking.rankNext(open);
      if (next == null) {
        return null;
      }
      open = next.ties(open);
    }
    if (ranking.ranked.isEmpty()) {
      ranking.rankUnvaried(Math.min(1, fields.size()), answers);
    }
    return ranking.describe();
  }

  private static boolean areAllEqual(List<Answer> answers) {
    for (Answer answer : answers) {
      if (answer.sign != 0) {
        return false;
      }
    }
    return true;
  }

  private boolean mayRank(int place) {
    return orders[place] == null && lengths[place] == null;
  }

  private FieldOrder rankNext(List<Answer> open) {
    for (int place = 0; place < orders.length; place++) {
      FieldOrder order = mayRank(place) ? FieldOrder.explaining(fields.get(place), open) : null;
      if (order != null && order.direction != 0) {
        rankUnvaried(place, open);
        rank(place, order);
        return order;
      }
    }
    return null;
  }

  /**
   * Lets the fields before {@code end} ascend that have never varied, as most would. Without them,
   * the first key that differs there would most likely be out of place, and not just in a tie. A
   * field that follows the last ranked one needs only to be the same within each {@code open} pair.
   */
  private void rankUnvaried(int end, List<Answer> open) {
    int lastRanked = ranked.isEmpty() ? -1 : ranked.get(ranked.size() - 1);
    for (int place = 0; place < end; place++) {
      SampledField field = fields.get(place);
      List<Answer> pairs = place > lastRanked ? open : answers;
      FieldOrder order = mayRank(place) ? FieldOrder.explaining(field, pairs) : null;
      if (order != null && order.direction == 0) {
        rank(place, new FieldOrder(field, order.type, 1));
      }
    }
  }

  private void rank(int place, FieldOrder order) {
    orders[place] = order;
    ranked.add(place);
  }

  private String describe() {
    if (ranked.isEmpty()) {
      return "tail:skip";
    }
    int last = -1;
    boolean hasRanks = false;
    boolean isBytes = ranked.size() == orders.length;
    for (int place : ranked) {
      hasRanks |= place < last;
      last = Math.max(last, place);
      FieldType type = orders[place].type;
      isBytes &= orders[place].direction > 0 && (type == FieldType.FIXED || type == FieldType.TAIL);
    }
    if (isBytes && !hasRanks) {
      // The whole key as bytes needs no sort key.
      return "tail";
    }
    StringJoiner layout = new StringJoiner(",");
    for (int place = 0; place <= last; place++) {
      SampledField field = fields.get(place);
      if (lengths[place] != null) {
        layout.add(lengths[place].toString());
      } else if (orders[place] == null) {
        layout.add(new FieldOrder(field, field.types[0], 0).toString());
      } else {
        layout.add(orders[place] + (hasRanks ? ":" + (ranked.indexOf(place) + 1) : ""));
      }
    }
    return layout.toString();
  }
}
