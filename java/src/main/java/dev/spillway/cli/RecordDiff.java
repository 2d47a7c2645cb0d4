package dev.spillway.cli;

import dev.spillway.cli.Verdict.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads two sequences of files side by side, record by record. */
final class RecordDiff {
  private static final int MAX_SHOWN = 300;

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
        first.addTo(balance, total, 1);
        second.addTo(balance, total, -1);
      }
    }
    kind = balance.isEven() ? kind : Kind.DIFFERENT;
    lines = kind == Kind.EQUAL_KEYS_MOVED ? firstLines : kind == Kind.DIFFERENT ? unsettled : lines;
  }

  private List<String> show(Records first, Records second) throws IOException {
    return Arrays.asList(
        "The first such difference is record " + number + " of " + name + ":",
        "  stock:    " + first.show(),
        "  Spillway: " + second.show());
  }

  /** The records of one file after another. */
  private static final class Records implements Closeable {
    private final Configuration conf;
    private final Iterator<Path> paths;
    private RecordFile file;

    /** Null after the last. */
    byte[] record;

    Records(Configuration conf, List<Path> paths) {
      this.conf = conf;
      this.paths = paths.iterator();
    }

    boolean advance() throws IOException {
      record = file == null ? null : file.next();
      while (record == null && (file != null || paths.hasNext())) {
        close();
        file = paths.hasNext() ? RecordFile.open(conf, paths.next()) : null;
        record = file == null ? null : file.next();
      }
      return record != null;
    }

    byte[] key() {
      return record == null ? null : file.key(record);
    }

    void addTo(Balance own, Balance total, int side) {
      if (record != null) {
        own.add(record, side);
        total.add(record, side);
      }
    }

    String show() throws IOException {
      String text = record == null ? "(the file has ended)" : file.show(record);
      return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    }

    @Override
    public void close() throws IOException {
      RecordFile open = file;
      file = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
