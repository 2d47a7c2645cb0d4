package dev.spillway.cli.survey;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the recurring jobs: runs of one user, with one pattern of names and the same code. */
final class Grouping {
  private Grouping() {}

  static List<Group> of(List<History> runs) {
    Map<List<String>, List<History>> byName = new LinkedHashMap<>();
    for (History run : runs) {
      List<String> key = Arrays.asList(run.user, NamePattern.of(run.name));
      byName.computeIfAbsent(key, first -> new ArrayList<>()).add(run);
    }
    List<Group> groups = new ArrayList<>();
    byName
        .values()
        .forEach(namesakes -> byCode(namesakes).forEach(same -> groups.add(new Group(same))));
    return groups;
  }

  private static Iterable<List<History>> byCode(List<History> namesakes) {
    Map<Long, List<History>> byCode = new LinkedHashMap<>();
    for (History run : namesakes) {
      Long code = run.settings == null ? null : run.settings.code.fingerprint;
      byCode.computeIfAbsent(code, first -> new ArrayList<>()).add(run);
    }
    // Runs without a configuration join the others only if there is no doubt which those are.
    if (byCode.size() == 2 && byCode.containsKey(null)) {
      return Collections.singleton(namesakes);
    }
    return byCode.values();
  }
}
