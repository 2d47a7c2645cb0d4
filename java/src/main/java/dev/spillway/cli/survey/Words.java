package dev.spillway.cli.survey;

import java.util.Locale;

/** Numbers and names as the table and the page show them. */
final class Words {
  private Words() {}

  static String count(long count, String thing) {
    return number(count) + " " + thing + (count == 1 ? "" : "s");
  }

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String time(double millis) {
    Unit unit = Unit.of(millis);
    return unit.number(millis) + " " + unit.symbol;
  }

  static String time(Saving saving) {
    return saving.high == 0
        ? "none"
        : Unit.of(saving.high).number(saving.low) + " to " + time(saving.high);
  }

  static String share(Saving saving, double wholeMillis) {
    if (saving.high == 0) {
      return "";
    }
    return String.format(
        Locale.ROOT,
        "%.0f to %.0f%%",
        100 * saving.low / wholeMillis,
        100 * saving.high / wholeMillis);
  }

  /** Never cuts a character in two. */
  static String shortened(String text, int length) {
    return text.codePointCount(0, text.length()) <= length
        ? text
        : text.substring(0, text.offsetByCodePoints(0, length - 3)) + "...";
  }

  private enum Unit {
    SECONDS("s", 1000),
    MINUTES("min", 60_000),
    HOURS("h", 3_600_000);

    final String symbol;
    final double millis;

    Unit(String symbol, double millis) {
      this.symbol = symbol;
      this.millis = millis;
    }

    static Unit of(double millis) {
      return millis >= 2 * HOURS.millis ? HOURS : millis >= 2 * MINUTES.millis ? MINUTES : SECONDS;
    }

    String number(double time) {
      return String.format(Locale.ROOT, time < 9.95 * millis ? "%.1f" : "%,.0f", time / millis);
    }
  }
}
