package dev.spillway.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Compares two runs' outputs folder by folder, in bounded memory. */
final class OutputDiff {
  /**
   * The last number in the name of a task's file: Hadoop's {@code part-r-00000}, or Hive's {@code
   * 000000_0}.
   */
  private static final String TASK_NUMBER =
      "(?<=-)\\d{5,}(?=(\\.[^/]*)?$)|(?<=/)\\d{6}(?=_\\d+(\\.[^/]*)?$)";

  /** The verdict on the files that lie directly in each folder. */
  final Map<String, Verdict> folders = new TreeMap<>();

  final SortedSet<String> leftOut = new TreeSet<>();

  private final FileSystem files;
  private final Criteria criteria;
  private final Set<Exclusion> unusedExclusions;

  OutputDiff(Configuration conf, Criteria criteria, Path stock, Path spillway) throws IOException {
    files = stock.getFileSystem(conf);
    this.criteria = criteria;
    unusedExclusions = new LinkedHashSet<>(criteria.exclusions);
    SortedSet<String> names = new TreeSet<>();
    list(stock, "", names);
    list(spillway, "", names);
    // The parts of one output are in one folder, and their names differ only in their task's
    // number.
    Map<String, List<String>> outputs = new TreeMap<>();
    for (String name : names) {
      outputs
          .computeIfAbsent(name.replaceFirst(TASK_NUMBER, "*"), parts -> new ArrayList<>())
          .add(name);
    }
    for (Map.Entry<String, List<String>> output : outputs.entrySet()) {
      String pattern = output.getKey();
      folders.merge(
          asTyped(pattern.substring(0, Math.max(1, pattern.lastIndexOf('/')))),
          new PartsDiff(conf, criteria, stock, spillway).compare(pattern, output.getValue()),
          Verdict::and);
    }
  }

  Verdict verdict() {
    return folders.values().stream()
        .reduce(Verdict::and)
        .orElse(new Verdict(Verdict.Kind.EMPTY, Collections.emptyList()));
  }

  List<String> exclusionNotes() {
    List<String> notes = new ArrayList<>();
    if (!leftOut.isEmpty()) {
      notes.add("Left out, and not compared: " + String.join(", ", leftOut));
    }
    unusedExclusions.forEach(unused -> notes.add("--exclude " + unused + " matches nothing."));
    return notes;
  }

  /** Leaves out what Hadoop's input formats leave out, such as {@code _SUCCESS}. */
  private void list(Path folder, String prefix, Set<String> names) throws IOException {
    for (FileStatus entry : files.listStatus(folder, path -> !path.getName().matches("[._].*"))) {
      String name = prefix + "/" + entry.getPath().getName();
      List<Exclusion> matching =
          criteria.exclusions.stream()
              .filter(exclusion -> exclusion.matches(name))
              .collect(Collectors.toList());
      if (!matching.isEmpty()) {
        unusedExclusions.removeAll(matching);
        leftOut.add(asTyped(name));
      } else if (entry.isDirectory()) {
        list(entry.getPath(), name, names);
      } else {
        names.add(name);
      }
    }
  }

  private static String asTyped(String name) {
    return name.replaceFirst("^/" + Comparison.OUT_FOLDER, Comparison.OUT);
  }
}
