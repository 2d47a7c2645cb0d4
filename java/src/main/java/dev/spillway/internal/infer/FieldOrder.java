package dev.spillway.internal.infer;

import java.util.ArrayList;
import java.util.List;

/** A field with a type and a direction. */
final class FieldOrder {
  final SampledField field;
  final FieldType type;

  /** 1 if it ascends, -1 if it descends, and 0 if it does not count. */
  final int direction;

  FieldOrder(SampledField field, FieldType type, int direction) {
    this.field = field;
    this.type = type;
    this.direction = direction;
  }

  /**
   * The field's likeliest order that gives each of {@code answers} whose keys differ in it; or null
   * if there is none. Its direction is 0 if no keys differ in it.
   */
  static FieldOrder explaining(SampledField field, List<Answer> answers) {
    for (FieldType type : field.types) {
      FieldOrder order = explaining(field, type, answers);
      if (order != null) {
        return order;
      }
    }
    return null;
  }

  private static FieldOrder explaining(SampledField field, FieldType type, List<Answer> answers) {
    int direction = 0;
    for (Answer answer : answers) {
      if (field.isIn(answer.first) != field.isIn(answer.second)) {
        // Its flag must outrank it.
        return null;
      }
      int sign = compare(field, type, answer);
      if (sign != 0) {
        if (answer.sign == 0 || direction == -sign * answer.sign) {
          return null;
        }
        direction = sign * answer.sign;
      }
    }
    return new FieldOrder(field, type, direction);
  }

  private static int compare(SampledField field, FieldType type, Answer answer) {
    return field.isIn(answer.first) ? field.compare(type, answer.first, answer.second) : 0;
  }

  /** Those of the answers that it explains which it leaves to the fields of later ranks. */
  List<Answer> ties(List<Answer> answers) {
    List<Answer> ties = new ArrayList<>();
    for (Answer answer : answers) {
      if (compare(field, type, answer) == 0) {
        ties.add(answer);
      }
    }
    return ties;
  }

  /** As a layout has it, but for its rank. */
  @Override
  public String toString() {
    return type.nameFor(field.width())
        + (field.condition == null ? "" : field.condition.ifSet ? ":if" : ":unless")
        + (direction > 0 ? "" : direction < 0 ? ":desc" : ":skip");
  }
}
