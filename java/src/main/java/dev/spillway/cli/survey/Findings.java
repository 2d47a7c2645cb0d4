package dev.spillway.cli.survey;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;

/** All that a survey has found. */
final class Findings {
  /** The largest likely saving comes first. */
  final List<Group> groups;

  final Problems problems;
  final int histories;
  final int jobs;
  final long containerMillis;
  final Saving saving;

  /** Of the surveyed jobs' submissions and ends. */
  final LongSummaryStatistics period = new LongSummaryStatistics();

  Findings(List<History> all, Problems problems) {
    this.problems = problems;
    List<History> runs = sift(all);
    histories = all.size();
    jobs = runs.size();
    groups = Grouping.of(runs);
    groups.sort(
        Comparator.<Group>comparingDouble(group -> -group.saving.likely)
            .thenComparingDouble(group -> -group.saving.high)
            .thenComparingLong(group -> -group.containerMillis));
    containerMillis = groups.stream().mapToLong(group -> group.containerMillis).sum();
    saving = groups.stream().map(group -> group.saving).reduce(Saving.NONE, Saving::plus);
    for (History run : runs) {
      period.accept(run.submitTime);
      period.accept(run.finishTime);
    }
  }

  /** Returns the jobs that succeeded, each once, and records every problem. */
  private List<History> sift(List<History> all) {
    List<History> bestFirst = new ArrayList<>(all);
    bestFirst.sort(Comparator.comparingInt(Findings::flaw));
    List<History> runs = new ArrayList<>();
    Set<String> ids = new HashSet<>();
    for (History history : bestFirst) {
      boolean isCopy = !history.id.isEmpty() && !ids.add(history.id);
      Problems.Kind problem = isCopy ? Problems.Kind.DUPLICATE : history.problem;
      if (problem != null) {
        problems.add(problem, HistoryFiles.path(history.file).toString(), history.describe());
      }
      if (!isCopy && history.hasSucceeded()) {
        runs.add(history);
      }
    }
    return runs;
  }

  /** Of several histories of one job, the one with the least flaw counts. */
  private static int flaw(History history) {
    return history.problem == null ? 0 : history.hasSucceeded() ? 1 : 2 + history.problem.ordinal();
  }

  /** The container time that Spillway has saved on the jobs that ran both ways. */
  double savedMillis() {
    return groups.stream()
        .mapToDouble(group -> group.change.map(change -> change.savedMillis).orElse(0.0))
        .sum();
  }
}
