package dev.spillway.cli;

import dev.spillway.cli.Quantity.Form;
import java.math.BigDecimal;

/** Decides which differences between two numbers are floating-point noise. */
final class Tolerance {
  /** It accepts only numbers whose form shows that they are floating-point numbers. */
  static final Tolerance USUAL = new Tolerance(1e-12, 1e-6, false);

  /** No two numbers differ by more than twice the larger. */
  static final Tolerance WIDEST = new Tolerance(2, 2, true);

  final double ofDoubles;
  final double ofFloats;
  private final boolean coversAnyDecimal;

  private Tolerance(double ofDoubles, double ofFloats, boolean coversAnyDecimal) {
    this.ofDoubles = ofDoubles;
    this.ofFloats = ofFloats;
    this.coversAnyDecimal = coversAnyDecimal;
  }

  /** The value of {@code --tolerance}. */
  static Tolerance parse(String text) throws WrongArgument {
    WrongArgument wrong =
        new WrongArgument(
            "--tolerance takes a relative difference from 0 to below 1, such as 1e-9, not " + text);
    double limit;
    try {
      // Double's own parser would also take NaN and 1f.
      limit = new BigDecimal(text.trim()).doubleValue();
    } catch (NumberFormatException notANumber) {
      throw wrong;
    }
    if (limit < 0 || limit >= 1) {
      throw wrong;
    }
    return new Tolerance(limit, limit, true);
  }

  double limitFor(Quantity number) {
    return number.form == Form.FLOAT ? ofFloats : ofDoubles;
  }

  /** The relative difference, which is infinite unless the numbers are the same or noise. */
  double noiseBetween(Quantity first, Quantity second) {
    if (first.text.equals(second.text)) {
      return 0;
    }
    double difference = first.relativeDifference(second);
    // One value in two spellings, as in the versions 1.1 and 1.10, is a difference in text.
    boolean isNoise = difference > 0 && difference <= limitFor(first) && covers(first, second);
    return isNoise ? difference : Double.POSITIVE_INFINITY;
  }

  private boolean covers(Quantity first, Quantity second) {
    if (first.isWhole() && second.isWhole()) {
      return false;
    }
    // Awk and Perl print a sum that happens to be whole without a point.
    return isFloatingPoint(first)
        || isFloatingPoint(second)
        || coversAnyDecimal && first.form == Form.DECIMAL && second.form == Form.DECIMAL;
  }

  private static boolean isFloatingPoint(Quantity number) {
    return number.form != Form.DIGITS && number.form != Form.DECIMAL;
  }
}
