package dev.spillway.cli;

import dev.spillway.cli.Verdict.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads two sequences of files side by side, record by record. */
final class RecordDiff {
  /** {@code SAME_RECORDS}, {@code EQUAL_KEYS_MOVED}, {@code REORDERED} or {@code DIFFERENT}. */
  Kind kind = Kind.SAME_RECORDS;

  /** Where they first differ in that way. */
  List<String> lines = Collections.emptyList();

  private final String name;
  private long number;

  /** Shows {@code total} the records that differ. */
  RecordDiff(
      Configuration conf, String name, List<Path> firstFiles, List<Path> secondFiles, Balance total)
      throws IOException {
    this.name = name;
    try (Records first = new Records(conf, firstFiles);
        Records second = new Records(conf, secondFiles)) {
      compare(first, second, total);
    }
  }

  private void compare(Records first, Records second, Balance total) throws IOException {
    Balance balance = new Balance();
    List<String> firstLines = lines;
    List<String> unsettled = lines;
    byte[] lastKey = null;
    while (first.advance() | second.advance()) {
      number++;
      // Records have moved only among equal keys if each stretch of one key is even by its end.
      if (kind == Kind.EQUAL_KEYS_MOVED
          && !balance.isEven()
          && !Arrays.equals(lastKey, first.key())) {
        kind = Kind.REORDERED;
      }
      if (!Arrays.equals(first.record, second.record)) {
        unsettled = balance.isEven() ? show(first, second) : unsettled;
        if (balance.isEven() && kind != Kind.REORDERED) {
          lines = unsettled;
          firstLines = firstLines.isEmpty() ? lines : firstLines;
          lastKey = first.key();
          kind = Kind.EQUAL_KEYS_MOVED;
        }
        kind = Arrays.equals(first.key(), second.key()) ? kind : Kind.REORDERED;
        add(first, balance, total, 1);
        add(second, balance, total, -1);
      }
    }
    kind = balance.isEven() ? kind : Kind.DIFFERENT;
    lines = kind == Kind.EQUAL_KEYS_MOVED ? firstLines : kind == Kind.DIFFERENT ? unsettled : lines;
  }

  private static void add(Records records, Balance own, Balance total, int side) {
    if (records.record != null) {
      own.add(records.record, side);
      total.add(records.record, side);
    }
  }

  private List<String> show(Records first, Records second) throws IOException {
    return Verdict.sideBySide(
        "The first such difference is record " + number + " of " + name,
        first.show(),
        second.show());
  }
}
