package dev.spillway.cli;

import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MD5Hash;

/** Compares two output folders, in constant memory. */
final class OutputDiff {
  private static final int BLOCK = 64 << 10;
  private static final int MAX_SHOWN = 300;

  /** From harmless to grave. */
  private enum Outcome {
    IDENTICAL("The outputs agree, byte for byte."),
    SAME_RECORDS("The outputs agree, record for record."),
    REORDERED(
        "The outputs agree: the same records, in another order (stock's sort is not stable)."),
    UNREADABLE(
        "The outputs cannot be compared: their bytes differ, in a format that compare cannot"
            + " read."),
    DIFFERENT("The outputs differ.");

    final String headline;

    Outcome(String headline) {
      this.headline = headline;
    }
  }

  private final Configuration conf;
  private final FileSystem files;
  private final Path stock;
  private final Path spillway;
  private Outcome gravest = Outcome.IDENTICAL;
  private List<String> details = Collections.emptyList();

  OutputDiff(Configuration conf, Path stock, Path spillway) throws IOException {
    this.conf = conf;
    files = stock.getFileSystem(conf);
    this.stock = stock;
    this.spillway = spillway;
  }

  Verdict verdict() throws IOException {
    SortedSet<String> names = new TreeSet<>();
    list(stock, "", names);
    list(spillway, "", names);
    if (names.isEmpty()) {
      return new Verdict(
          false, "There is nothing to compare: the job wrote no file to {out}.", details);
    }
    for (String name : names) {
      if (gravest != Outcome.DIFFERENT) {
        compare(name, new Path(stock + name), new Path(spillway + name));
      }
    }
    return new Verdict(gravest.compareTo(Outcome.REORDERED) <= 0, gravest.headline, details);
  }

  /** Leaves out what Hadoop's input formats leave out, such as {@code _SUCCESS}. */
  private void list(Path folder, String prefix, Set<String> names) throws IOException {
    for (FileStatus entry : files.listStatus(folder, path -> !path.getName().matches("[._].*"))) {
      String name = prefix + "/" + entry.getPath().getName();
      if (entry.isDirectory()) {
        list(entry.getPath(), name, names);
      } else {
        names.add(name);
      }
    }
  }

  private void found(Outcome outcome, String... lines) {
    if (outcome.compareTo(gravest) > 0) {
      gravest = outcome;
      details = Arrays.asList(lines);
    }
  }

  private void compare(String name, Path first, Path second) throws IOException {
    if (!files.exists(first) || !files.exists(second)) {
      found(
          Outcome.DIFFERENT,
          "Only " + (files.exists(first) ? "stock" : "Spillway") + " wrote " + name);
    } else if (!haveSameBytes(first, second)) {
      try (RecordFile firstRecords = RecordFile.open(conf, first);
          RecordFile secondRecords = RecordFile.open(conf, second)) {
        compareRecords(name, firstRecords, secondRecords);
      } catch (IOException | RuntimeException | LinkageError unreadable) {
        found(Outcome.UNREADABLE, name + ": " + unreadable.getMessage());
      }
    }
  }

  private boolean haveSameBytes(Path first, Path second) throws IOException {
    long length = files.getFileStatus(first).getLen();
    boolean same = length == files.getFileStatus(second).getLen();
    byte[] firstBlock = new byte[BLOCK];
    byte[] secondBlock = new byte[BLOCK];
    try (DataInputStream firstIn = files.open(first);
        DataInputStream secondIn = files.open(second)) {
      for (long left = length; same && left > 0; left -= BLOCK) {
        firstIn.readFully(firstBlock, 0, (int) Math.min(left, BLOCK));
        secondIn.readFully(secondBlock, 0, (int) Math.min(left, BLOCK));
        same = Arrays.equals(firstBlock, secondBlock);
      }
    }
    return same;
  }

  /** The records' digests cancel out if both files have the same ones, in whatever order. */
  private void compareRecords(String name, RecordFile first, RecordFile second) throws IOException {
    BigInteger balance = BigInteger.ZERO;
    String[] firstDifference = null;
    for (long number = 1; ; number++) {
      byte[] firstRecord = first.next();
      byte[] secondRecord = second.next();
      if (firstRecord == null && secondRecord == null) {
        break;
      }
      if (!Arrays.equals(firstRecord, secondRecord)) {
        balance = balance.add(digest(firstRecord)).subtract(digest(secondRecord));
        if (firstDifference == null) {
          firstDifference =
              new String[] {
                "The first difference is record " + number + " of " + name + ":",
                "  stock:    " + show(first, firstRecord),
                "  Spillway: " + show(second, secondRecord)
              };
        }
      }
    }
    if (firstDifference == null) {
      found(Outcome.SAME_RECORDS);
    } else {
      found(balance.signum() == 0 ? Outcome.REORDERED : Outcome.DIFFERENT, firstDifference);
    }
  }

  private static BigInteger digest(byte[] record) {
    return record == null ? BigInteger.ZERO : new BigInteger(MD5Hash.digest(record).getDigest());
  }

  private static String show(RecordFile file, byte[] record) throws IOException {
    String text = record == null ? "(the file has ended)" : file.show(record);
    return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
  }
}
