package dev.spillway.cli.survey;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the table and the page both say, and in which order. They differ only in form. */
abstract class Report {
  /** A column's title. Those of figures are set flush right. */
  static final class Column {
    final String title;
    final boolean isFigure;

    private Column(String title, boolean isFigure) {
      this.title = title;
      this.isFigure = isFigure;
    }
  }

  private int top;

  abstract void heading(String text) throws IOException;

  abstract void paragraph(String text) throws IOException;

  abstract void chart(List<Group> groups) throws IOException;

  /** A row's cells beyond the columns are further lines of its last cell. */
  abstract void table(List<Column> columns, List<List<String>> rows) throws IOException;

  void write(Findings findings, int top) throws IOException {
    this.top = top;
    summary(findings);
    if (!findings.groups.isEmpty()) {
      ranking(findings.groups);
      changes(findings);
      notes(findings.groups);
    }
    for (Map.Entry<Problems.Kind, List<Problems.Problem>> kind :
        findings.problems.byKind().entrySet()) {
      heading(kind.getKey().title + ": " + Words.number(kind.getValue().size()));
      list(
          kind.getValue(),
          columns(0, ""),
          problem ->
              problem.detail.isEmpty() ? row(problem.path) : row(problem.detail, problem.path));
    }
  }

  private void summary(Findings findings) throws IOException {
    String surveyed =
        "Surveyed " + Words.number(findings.jobs) + " of " + Words.count(findings.histories, "job");
    if (findings.groups.isEmpty()) {
      paragraph(surveyed + ".");
      return;
    }
    String first = day(findings.period.getMin());
    String last = day(findings.period.getMax());
    paragraph(
        surveyed
            + " in "
            + Words.count(findings.groups.size(), "group")
            + (first.equals(last) ? ", on " + first : ", from " + first + " to " + last)
            + " (UTC). Their tasks took "
            + Words.time(findings.containerMillis)
            + " of container time.");
    heading(
        findings.saving.high == 0
            ? "These jobs have nothing more to gain from Spillway"
            : "Spillway would save "
                + Words.time(findings.saving)
                + ", or "
                + Words.share(findings.saving, findings.containerMillis));
    paragraph(
        "This is an estimate for the tasks that ran on stock. The command compare measures a job.");
  }

  private void ranking(List<Group> groups) throws IOException {
    chart(groups.subList(0, Math.min(top, groups.size())));
    list(
        groups,
        columns(5, "Would save", "Share", "Container time", "Runs", "On Spillway", "User", "Job"),
        group -> {
          List<String> row =
              row(
                  Words.time(group.saving),
                  Words.share(group.saving, group.containerMillis),
                  Words.time(group.containerMillis),
                  Words.number(group.runs.size()),
                  Words.number(group.spillwayRuns()),
                  group.user,
                  group.title());
          group.notes().forEach((note, detail) -> row.add(note.title + ": " + detail));
          return row;
        });
  }

  private void changes(Findings findings) throws IOException {
    List<Group> both =
        findings.groups.stream()
            .filter(group -> group.change.isPresent())
            .collect(Collectors.toList());
    if (both.isEmpty()) {
      return;
    }
    both.sort(Comparator.comparingDouble(group -> -Math.abs(group.change.get().savedMillis)));
    double saved = findings.savedMillis();
    heading(
        "Measured on "
            + Words.count(both.size(), "job")
            + " that ran both ways: Spillway "
            + (saved < 0 ? "cost " : "saved ")
            + Words.time(Math.abs(saved)));
    paragraph("Stock's container time is scaled to the input of Spillway's runs.");
    if (both.stream().anyMatch(group -> group.change.get().isRough)) {
      paragraph("The total leaves out each run that has no stock run of about its size.");
    }
    list(
        both,
        columns(
            6,
            "Change",
            "Stock",
            "Spillway",
            "Stock runs",
            "Spillway runs",
            "Fallbacks",
            "User",
            "Job"),
        group -> {
          Change change = group.change.get();
          return row(
              change.describe(),
              Words.time(change.stockMillis),
              Words.time(change.spillwayMillis),
              Words.number(change.stockRuns),
              Words.number(change.spillwayRuns),
              Words.number(group.sum(run -> run.fallbackMaps + run.fallbackReducers)),
              group.user,
              group.title());
        });
  }

  /**
   * The ranking shows its own groups' notes, and a job with nothing to gain is seldom among them.
   */
  private void notes(List<Group> groups) throws IOException {
    List<Group> rest = groups.subList(Math.min(top, groups.size()), groups.size());
    for (Note note : Note.values()) {
      List<Group> noted =
          rest.stream()
              .filter(group -> group.notes().containsKey(note))
              .collect(Collectors.toList());
      if (!noted.isEmpty()) {
        noted.sort(Comparator.comparingLong(group -> -group.containerMillis));
        heading(note.title + ": " + Words.count(noted.size(), "further group"));
        list(
            noted,
            columns(1, "Container time", "User", "Job"),
            group ->
                row(
                    Words.time(group.containerMillis),
                    group.user,
                    group.title(),
                    group.notes().get(note)));
      }
    }
  }

  private <T> void list(List<T> items, List<Column> columns, Function<T, List<String>> row)
      throws IOException {
    table(columns, items.stream().limit(top).map(row).collect(Collectors.toList()));
    if (items.size() > top) {
      paragraph(
          "And " + Words.number(items.size() - top) + " more, which --top all and --json show.");
    }
  }

  private static List<Column> columns(int figures, String... titles) {
    List<Column> columns = new ArrayList<>();
    for (String title : titles) {
      columns.add(new Column(title, columns.size() < figures));
    }
    return columns;
  }

  private static List<String> row(String... cells) {
    return new ArrayList<>(Arrays.asList(cells));
  }

  private static String day(long millis) {
    return Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC).toLocalDate().toString();
  }
}
