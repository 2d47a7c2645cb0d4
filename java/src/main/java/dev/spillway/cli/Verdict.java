package dev.spillway.cli;

import java.util.List;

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
    REORDERED_IN_GROUPS(
        "The outputs have the same records, but in another order within a key, which a secondary"
            + " sort may have decided."),
    REORDERED(
        "The outputs have the same records, but in another order, and not only among equal keys."),
    REORDERED_IN_OTHER_FILES(
        "The outputs have the same records, in other part files, and in another order across"
            + " them."),
    UNREADABLE(
        "The outputs cannot be compared: their bytes differ, in a format that compare cannot"
            + " read."),
    EMPTY("There is nothing to compare: the job wrote no file to {out}."),
    DIFFERENT("The outputs differ.");

    private final String headline;

    Kind(String headline) {
      this.headline = headline;
    }
  }

  final Kind kind;
  final List<String> details;

  /** Follows the kind's headline. */
  private final String extent;

  Verdict(Kind kind, String extent, List<String> details) {
    this.kind = kind;
    this.extent = extent;
    this.details = details;
  }

  String headline() {
    return extent.isEmpty() ? kind.headline : kind.headline + " " + extent;
  }

  /** Whether nobody needs to look at the outputs. */
  boolean isHarmless() {
    return kind.compareTo(Kind.OTHER_FILES) <= 0;
  }

  boolean hasSameRecords() {
    return kind.compareTo(Kind.REORDERED_IN_OTHER_FILES) <= 0;
  }

  /** Whether the records or their order are known to differ. */
  boolean showsDifference() {
    return !isHarmless() && kind != Kind.UNREADABLE && kind != Kind.EMPTY;
  }
}
