package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a comparison found, and its form for the terminal. */
final class Report {
  private static final String COLUMNS = "%-18s %14s %14s %8s";
  private static final String JOB_COLUMNS = "%-32s %10s %10s  %s";

  /**
   * Starting a task's JVM takes seconds, and varies by more than Spillway saves in a shorter task.
   */
  private static final long LEAST_TASK_MILLIS = 10_000;

  /** A partitioned table has thousands of folders. The page and the JSON have them all. */
  private static final int MAX_FOLDER_LINES = 40;

  enum Unit {
    COUNT("%,.0f", 1),
    SECONDS("%,.1f s", 1000),
    RESOURCE_SECONDS("%,.0f", 1000);

    private final String format;

    /** Hadoop counts in milliseconds. */
    private final double divisor;

    Unit(String format, double divisor) {
      this.format = format;
      this.divisor = divisor;
    }

    /** Null if Hadoop has not reported it. */
    Number of(long counted) {
      if (this == COUNT) {
        return counted;
      }
      return counted == 0 ? null : counted / divisor;
    }
  }

  /** One figure on stock and on Spillway. */
  static final class Row {
    final String name;
    final Unit unit;
    final long stock;
    final long spillway;

    private Row(String name, Unit unit, long stock, long spillway) {
      this.name = name;
      this.unit = unit;
      this.stock = stock;
      this.spillway = spillway;
    }

    String show(long counted) {
      Number value = unit.of(counted);
      return value == null
          ? "not reported"
          : String.format(Locale.ROOT, unit.format, value.doubleValue());
    }

    String ratio() {
      return stock == 0 || spillway == 0
          ? "-"
          : String.format(Locale.ROOT, "%.2fx", (double) stock / spillway);
    }
  }

  final String command;
  final Verdict verdict;
  final Map<String, Verdict> folders;
  final Set<String> leftOut;
  final Figures stock;
  final Figures spillway;
  final List<String> notes;
  final List<Row> rows = new ArrayList<>();

  /** For each job, its id, its time on stock and on Spillway, and its order. */
  final List<String[]> jobs = new ArrayList<>();

  Report(String command, OutputDiff diff, List<String> advice, Figures stock, Figures spillway) {
    this.command = command;
    this.stock = stock;
    this.spillway = spillway;
    verdict = diff.verdict();
    folders = diff.folders;
    leftOut = diff.leftOut;
    notes = new ArrayList<>(diff.exclusionNotes());
    notes.addAll(advice);
    notes.add(spillway.summary());
    notes.addAll(spillway.reasons());
    if (!spillway.ownPlugIns().isEmpty()) {
      notes.add("For a job that kept its plug-ins, compare has compared nothing.");
    }
    long tasks = Math.max(1, stock.sum(Field.MAPS) + stock.sum(Field.REDUCES));
    long taskMillis = (stock.sum(Field.MAP_MILLIS) + stock.sum(Field.REDUCE_MILLIS)) / tasks;
    if (taskMillis < LEAST_TASK_MILLIS) {
      notes.add(
          String.format(
              Locale.ROOT,
              "This run is too short for its ratios to mean anything: a task took stock %.1f s on"
                  + " average. Try an input on which it takes 10 s or more.",
              taskMillis / 1000.0));
    }
    for (int number = 0; number < spillway.jobs.size(); number++) {
      JobRecord job = spillway.jobs.get(number);
      long stockMillis =
          number < stock.jobs.size() ? stock.jobs.get(number).get(Field.JOB_MILLIS) : 0;
      Row time =
          new Row(job.get(JobRecord.Note.ID), Unit.SECONDS, stockMillis, job.get(Field.JOB_MILLIS));
      jobs.add(
          new String[] {time.name, time.show(time.stock), time.show(time.spillway), job.order()});
    }
    addRow("Map time", Unit.SECONDS, Field.MAP_MILLIS);
    addRow("Reduce time", Unit.SECONDS, Field.REDUCE_MILLIS);
    addRow("CPU time", Unit.SECONDS, Field.CPU_MILLIS);
    addRow(
        "Vcore-seconds",
        Unit.RESOURCE_SECONDS,
        Field.VCORES_MILLIS_MAPS,
        Field.VCORES_MILLIS_REDUCES);
    addRow("MB-seconds", Unit.RESOURCE_SECONDS, Field.MB_MILLIS_MAPS, Field.MB_MILLIS_REDUCES);
    addRow("Spilled records", Unit.COUNT, Field.SPILLED_RECORDS);
    addRow("Shuffle bytes", Unit.COUNT, Field.SHUFFLE_BYTES);
    if (spillway.hasDags()) {
      addCount("Output records", Field.MAP_OUTPUT_RECORDS);
      addCount("Input groups", Field.REDUCE_INPUT_GROUPS);
    }
    addRow("Job time", Unit.SECONDS, Field.JOB_MILLIS);
  }

  /** One that no sorter changes. A sample or a limit can, so it does not decide the verdict. */
  private void addCount(String name, Field count) {
    addRow(name, Unit.COUNT, count);
    if (stock.sum(count) != spillway.sum(count)) {
      notes.add(name + " differ, as they should only if the program samples or stops early.");
    }
  }

  private void addRow(String name, Unit unit, Field... parts) {
    rows.add(
        new Row(
            name,
            unit,
            Arrays.stream(parts).mapToLong(stock::sum).sum(),
            Arrays.stream(parts).mapToLong(spillway::sum).sum()));
  }

  /** Whether {@code compare} exits with 0. */
  boolean isWell() {
    return verdict.hasSameRecords() && spillway.doubts().isEmpty();
  }

  /** The gravest come first. */
  private List<String> folderLines() {
    List<String> lines =
        folders.entrySet().stream()
            .sorted(
                Comparator.comparing(folder -> folder.getValue().kind, Comparator.reverseOrder()))
            .limit(MAX_FOLDER_LINES)
            .map(folder -> "  " + folder.getKey() + ": " + folder.getValue().headline())
            .collect(Collectors.toList());
    lines.add(0, "By folder:");
    if (folders.size() > MAX_FOLDER_LINES) {
      lines.add("  The page has the other " + (folders.size() - MAX_FOLDER_LINES) + ".");
    }
    return lines;
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add(verdict.headline());
    lines.addAll(verdict.details);
    if (folders.size() > 1) {
      lines.addAll(folderLines());
    }
    lines.addAll(notes);
    lines.add("");
    lines.add(String.format(COLUMNS, "", "stock", "Spillway", "ratio"));
    for (Row row : rows) {
      lines.add(
          String.format(
              COLUMNS, row.name, row.show(row.stock), row.show(row.spillway), row.ratio()));
    }
    lines.add("");
    lines.add(String.format(JOB_COLUMNS, "Job, in Spillway's run", "stock", "Spillway", "order"));
    jobs.forEach(cells -> lines.add(String.format(JOB_COLUMNS, (Object[]) cells)));
    lines.add("");
    return lines;
  }
}
