package dev.spillway.cli;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** How two outputs differ, and the lines that say so. */
final class Verdict {
  /** From harmless to grave. */
  enum Kind {
    IDENTICAL("The outputs agree, byte for byte."),
    SAME_RECORDS("The outputs agree, record for record."),
    EQUAL_KEYS_MOVED(
        "The outputs agree: records have moved only among equal keys (stock's sort is not"
            + " stable)."),
    OTHER_FILES(
        "The outputs agree: the same records, in other part files, and in the same order across"
            + " them."),
    NOISE("The outputs agree, apart from floating-point noise."),
    REORDERED_IN_GROUPS(
        "The outputs have the same records, but in another order within a key, which a secondary"
            + " sort may have decided."),
    REORDERED(
        "The outputs have the same records, but in another order, and not only among equal keys."),
    REORDERED_IN_OTHER_FILES(
        "The outputs have the same records, in other part files, and in another order across"
            + " them."),
    NOISE_REORDERED(
        "The outputs have the same records, apart from floating-point noise, but in another"
            + " order."),
    UNREADABLE(
        "The outputs cannot be compared: their bytes differ, in a format that compare cannot"
            + " read."),
    EMPTY("There is nothing to compare: the job wrote no file to {out}, or all are left out."),
    DIFFERENT("The outputs differ.");

    private final String headline;

    Kind(String headline) {
      this.headline = headline;
    }
  }

  static final Verdict IDENTICAL = new Verdict(Kind.IDENTICAL, Collections.emptyList());

  final Kind kind;
  final List<String> details;

  /** The records that only one output has, noise aside. */
  long onlyInStock;

  long onlyInOther;
  boolean isEstimate;

  long noisyRecords;

  /** As a share of the larger number. */
  double largestNoise;

  Verdict(Kind kind, List<String> details) {
    this.kind = kind;
    this.details = details;
  }

  static List<String> sideBySide(String title, String stock, String spillway) {
    return Arrays.asList(title + ":", "  stock:    " + stock, "  Spillway: " + spillway);
  }

  /** With two digits, and never less than the number, so that it works as a tolerance. */
  static String roundedUp(double difference) {
    MathContext twoDigits = new MathContext(2, RoundingMode.UP);
    return String.format(Locale.ROOT, "%.1e", BigDecimal.valueOf(difference).round(twoDigits));
  }

  Verdict withUnmatched(long inStock, long inOther, boolean areEstimates) {
    Verdict result = copy(kind, details);
    result.onlyInStock += inStock;
    result.onlyInOther += inOther;
    result.isEstimate |= areEstimates;
    return result;
  }

  Verdict withNoise(long records, double largest) {
    Verdict result = copy(kind, details);
    result.noisyRecords += records;
    result.largestNoise = Math.max(largestNoise, largest);
    return result;
  }

  Verdict withDetails(List<String> more) {
    List<String> lines = new ArrayList<>(details);
    lines.addAll(more);
    return copy(kind, lines);
  }

  private Verdict copy(Kind newKind, List<String> newDetails) {
    Verdict copy = new Verdict(newKind, newDetails);
    copy.onlyInStock = onlyInStock;
    copy.onlyInOther = onlyInOther;
    copy.isEstimate = isEstimate;
    copy.noisyRecords = noisyRecords;
    copy.largestNoise = largestNoise;
    return copy;
  }

  /** The verdict on two outputs together: the graver one, with the counts of both. */
  Verdict and(Verdict other) {
    boolean isOtherGraver =
        other.kind.compareTo(kind) > 0
            || other.kind == kind && hasSameRecords() && other.largestNoise > largestNoise;
    Verdict graver = isOtherGraver ? other : this;
    boolean isNoisyAndReordered =
        noisyRecords + other.noisyRecords > 0 && graver.hasSameRecords() && !graver.isHarmless();
    return copy(isNoisyAndReordered ? Kind.NOISE_REORDERED : graver.kind, graver.details)
        .withUnmatched(other.onlyInStock, other.onlyInOther, other.isEstimate)
        .withNoise(other.noisyRecords, other.largestNoise);
  }

  String headline() {
    String headline = kind.headline;
    if (onlyInStock + onlyInOther > 0) {
      headline +=
          String.format(
              Locale.ROOT,
              " Records that only one of them has: %1$s%2$,d in stock's, %1$s%3$,d in the other.",
              isEstimate ? "about " : "",
              onlyInStock,
              onlyInOther);
    }
    if (noisyRecords > 0) {
      headline +=
          String.format(
              Locale.ROOT,
              " Records with noise: %,d, with a relative difference of at most %s.",
              noisyRecords,
              roundedUp(largestNoise));
    }
    return headline;
  }

  /** Whether nobody needs to look at the outputs. */
  boolean isHarmless() {
    return kind.compareTo(Kind.NOISE) <= 0;
  }

  /** Noise aside, and in any order. */
  boolean hasSameRecords() {
    return kind.compareTo(Kind.NOISE_REORDERED) <= 0;
  }

  /** Whether the records or their order are known to differ. */
  boolean showsDifference() {
    return !isHarmless() && kind != Kind.UNREADABLE && kind != Kind.EMPTY;
  }
}
