package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;

/** Finds the names that start as Spillway's settings do, but that nothing reads. */
final class UnknownSettings {
  private static final String PREFIX = "spillway.";

  private UnknownSettings() {}

  /** One line for each, with the nearest name that is known. */
  static List<String> in(Configuration job) {
    List<String> known = new ArrayList<>(Settings.names());
    known.addAll(PlugIns.SITE_VARIABLES);
    Set<String> names = new TreeSet<>();
    job.forEach(setting -> names.add(setting.getKey()));
    PlugIns.systemPropertiesOf(job).forEach(names::add);
    List<String> lines = new ArrayList<>();
    for (String name : names) {
      String lowerCase = name.toLowerCase(Locale.ROOT);
      if (lowerCase.startsWith(PREFIX) && !known.contains(name)) {
        String nearest =
            Collections.min(known, Comparator.comparingInt(other -> edits(lowerCase, other)));
        lines.add("Spillway has no setting " + name + "; the nearest is " + nearest);
      }
    }
    return lines;
  }

  /** The Levenshtein distance. */
  private static int edits(String from, String to) {
    int[] above = IntStream.rangeClosed(0, to.length()).toArray();
    for (char letter : from.toCharArray()) {
      int[] row = new int[above.length];
      row[0] = above[0] + 1;
      for (int at = 1; at < row.length; at++) {
        int replacing = above[at - 1] + (letter == to.charAt(at - 1) ? 0 : 1);
        row[at] = Math.min(replacing, Math.min(above[at], row[at - 1]) + 1);
      }
      above = row;
    }
    return above[to.length()];
  }
}
