package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** What a comparison found, and its form for the terminal. */
final class Report {
  private static final String COLUMNS = "%-18s %14s %14s %8s";
  private static final String JOB_COLUMNS = "%-32s %10s %10s  %s";

  /**
   * Starting a task's JVM takes seconds, and varies by more than Spillway saves in a shorter task.
   */
  private static final long LEAST_TASK_MILLIS = 10_000;

  /** One figure on stock and on Spillway. */
  static final class Row {
    final String name;
    final long stock;
    final long spillway;
    private final boolean isTime;

    private Row(String name, long stock, long spillway, boolean isTime) {
      this.name = name;
      this.stock = stock;
      this.spillway = spillway;
      this.isTime = isTime;
    }

    String show(long value) {
      if (!isTime) {
        return String.format(Locale.ROOT, "%,d", value);
      }
      return value == 0 ? "not reported" : String.format(Locale.ROOT, "%,.1f s", value / 1000.0);
    }

    String ratio() {
      return stock == 0 || spillway == 0
          ? "-"
          : String.format(Locale.ROOT, "%.2fx", (double) stock / spillway);
    }
  }

  final String command;
  final Verdict verdict;
  final List<String> notes;
  final List<Row> rows = new ArrayList<>();

  /** For each job, its id, its time on stock and on Spillway, and its order. */
  final List<String[]> jobs = new ArrayList<>();

  Report(String command, Verdict verdict, List<String> advice, Figures stock, Figures spillway) {
    this.command = command;
    this.verdict = verdict;
    notes = new ArrayList<>(advice);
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
      Row time = new Row(job.get(JobRecord.Note.ID), stockMillis, job.get(Field.JOB_MILLIS), true);
      jobs.add(
          new String[] {time.name, time.show(time.stock), time.show(time.spillway), job.order()});
    }
    BiConsumer<String, Field> add =
        (name, field) ->
            rows.add(
                new Row(
                    name, stock.sum(field), spillway.sum(field), field.name().endsWith("MILLIS")));
    add.accept("Map time", Field.MAP_MILLIS);
    add.accept("Reduce time", Field.REDUCE_MILLIS);
    add.accept("CPU time", Field.CPU_MILLIS);
    add.accept("Spilled records", Field.SPILLED_RECORDS);
    add.accept("Shuffle bytes", Field.SHUFFLE_BYTES);
    add.accept("Job time", Field.JOB_MILLIS);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add(verdict.headline());
    lines.addAll(verdict.details);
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
