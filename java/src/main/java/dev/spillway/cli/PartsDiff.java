package dev.spillway.cli;

import dev.spillway.cli.Verdict.Kind;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Compares the part files of one output, among which records may move. */
final class PartsDiff {
  private static final int BLOCK = 64 << 10;

  private final Configuration conf;
  private final Criteria criteria;
  private final FileSystem files;
  private final Path stock;
  private final Path spillway;
  private final Balance unmatched = new Balance();
  private Verdict verdict = Verdict.IDENTICAL;

  PartsDiff(Configuration conf, Criteria criteria, Path stock, Path spillway) throws IOException {
    this.conf = conf;
    this.criteria = criteria;
    files = stock.getFileSystem(conf);
    this.stock = stock;
    this.spillway = spillway;
  }

  /** The names go on from the two folders, and {@code pattern} stands for all of them. */
  Verdict compare(String pattern, List<String> names) throws IOException {
    List<String> difference = null;
    for (String name : names) {
      List<String> own = compareFile(name);
      difference = difference == null ? own : difference;
    }
    if (difference == null) {
      return verdict;
    }
    // Pig's ORDER BY, for one, draws the bounds between its parts at random.
    RecordDiff whole = names.size() > 1 ? read(pattern, names, new Balance()) : null;
    if (whole == null || whole.kind == Kind.DIFFERENT) {
      Verdict exact =
          new Verdict(Kind.DIFFERENT, difference)
              .withUnmatched(unmatched.count(1), unmatched.count(-1), unmatched.isEstimate());
      return verdict.and(allowForNoise(names.size() > 1 ? pattern : names.get(0), names, exact));
    } else if (whole.kind == Kind.REORDERED
        || whole.kind == Kind.EQUAL_KEYS_MOVED && criteria.keysHaveInnerOrder) {
      found(Kind.REORDERED_IN_OTHER_FILES, whole.lines);
    } else {
      found(Kind.OTHER_FILES, Collections.emptyList());
    }
    return verdict;
  }

  private Verdict allowForNoise(String label, List<String> names, Verdict exact) {
    try {
      return new NoiseDiff(
              conf, criteria.tolerance, existing(stock, names), existing(spillway, names))
          .revise(label, exact);
    } catch (IOException | RuntimeException | LinkageError failure) {
      return exact.withDetails(
          Collections.singletonList("Cannot look for floating-point noise: " + failure));
    }
  }

  private void found(Kind seen, List<String> lines) {
    boolean mayMatter = seen == Kind.EQUAL_KEYS_MOVED && criteria.keysHaveInnerOrder;
    verdict = verdict.and(new Verdict(mayMatter ? Kind.REORDERED_IN_GROUPS : seen, lines));
  }

  /** Returns null unless the two files of this name have different records. */
  private List<String> compareFile(String name) throws IOException {
    Path first = new Path(stock + name);
    Path second = new Path(spillway + name);
    boolean isInBoth = files.exists(first) && files.exists(second);
    RecordDiff diff =
        isInBoth && haveSameBytes(first, second)
            ? null
            : read(name, Collections.singletonList(name), unmatched);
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
