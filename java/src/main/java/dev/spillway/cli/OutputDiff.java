package dev.spillway.cli;

import dev.spillway.cli.Verdict.Kind;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Compares two output folders, in bounded memory. */
final class OutputDiff {
  private static final int BLOCK = 64 << 10;

  /**
   * The last number in the name of a task's file: Hadoop's {@code part-r-00000}, or Hive's {@code
   * 000000_0}.
   */
  private static final String TASK_NUMBER =
      "(?<=-)\\d{5,}(?=(\\.[^/]*)?$)|(?<=/)\\d{6}(?=_\\d+(\\.[^/]*)?$)";

  /** Under a secondary sort, records with the same key in the output may not change places. */
  boolean keysHaveInnerOrder;

  private final Configuration conf;
  private final FileSystem files;
  private final Path stock;
  private final Path spillway;
  private final Balance total = new Balance();
  private Kind gravest = Kind.IDENTICAL;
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
      return new Verdict(Kind.EMPTY, "", details);
    }
    // The parts of one output are in one folder, and their names differ only in their task's
    // number.
    Map<String, List<String>> outputs = new TreeMap<>();
    for (String name : names) {
      outputs
          .computeIfAbsent(name.replaceFirst(TASK_NUMBER, "*"), parts -> new ArrayList<>())
          .add(name);
    }
    for (Map.Entry<String, List<String>> output : outputs.entrySet()) {
      compareParts(output.getKey(), output.getValue());
    }
    String extent =
        "Records that only one of them has: "
            + total.count(1)
            + " in stock's, "
            + total.count(-1)
            + " in the other.";
    return new Verdict(
        gravest, gravest == Kind.DIFFERENT && !total.isEven() ? extent : "", details);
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

  private void found(Kind seen, List<String> lines) {
    Kind kind =
        seen == Kind.EQUAL_KEYS_MOVED && keysHaveInnerOrder ? Kind.REORDERED_IN_GROUPS : seen;
    if (kind.compareTo(gravest) > 0) {
      gravest = kind;
      details = lines;
    }
  }

  private void compareParts(String pattern, List<String> names) throws IOException {
    List<String> difference = null;
    for (String name : names) {
      List<String> own = compareFile(name);
      difference = difference == null ? own : difference;
    }
    // Pig's ORDER BY, for one, draws the bounds between its parts at random.
    RecordDiff whole =
        difference != null && names.size() > 1 ? read(pattern, names, new Balance()) : null;
    if (whole != null
        && (whole.kind == Kind.REORDERED
            || whole.kind == Kind.EQUAL_KEYS_MOVED && keysHaveInnerOrder)) {
      found(Kind.REORDERED_IN_OTHER_FILES, whole.lines);
    } else if (whole != null && whole.kind != Kind.DIFFERENT) {
      found(Kind.OTHER_FILES, Collections.emptyList());
    } else if (difference != null) {
      found(Kind.DIFFERENT, difference);
    }
  }

  /** Returns null unless the two files of this name have different records. */
  private List<String> compareFile(String name) throws IOException {
    Path first = new Path(stock + name);
    Path second = new Path(spillway + name);
    boolean isInBoth = files.exists(first) && files.exists(second);
    RecordDiff diff =
        isInBoth && haveSameBytes(first, second)
            ? null
            : read(name, Collections.singletonList(name), total);
    if (!isInBoth) {
      return Collections.singletonList(
          "Only " + (files.exists(first) ? "stock" : "Spillway") + " wrote " + name);
    }
    if (diff != null && diff.kind != Kind.DIFFERENT) {
      found(diff.kind, diff.lines);
    }
    return diff != null && diff.kind == Kind.DIFFERENT ? diff.lines : null;
  }

  /** Returns null if the files cannot be read. */
  private RecordDiff read(String label, List<String> names, Balance balance) {
    try {
      return new RecordDiff(
          conf, label, existing(stock, names), existing(spillway, names), balance);
    } catch (IOException | RuntimeException | LinkageError unreadable) {
      found(Kind.UNREADABLE, Collections.singletonList(label + ": " + unreadable.getMessage()));
      return null;
    }
  }

  private List<Path> existing(Path folder, List<String> names) throws IOException {
    List<Path> paths = new ArrayList<>();
    for (String name : names) {
      if (files.exists(new Path(folder + name))) {
        paths.add(new Path(folder + name));
      }
    }
    return paths;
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
}
