package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** What a comparison found, and its form for the terminal. */
final class Report {
  private static final String COLUMNS = "%-18s %14s %14s %8s";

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

  Report(String command, Verdict verdict, Figures stock, Figures spillway) {
    this.command = command;
    this.verdict = verdict;
    notes = spillway.doubts();
    notes.add(spillway.summary());
    BiConsumer<String, Field> add =
        (name, field) ->
            rows.add(
                new Row(
                    name, stock.sum(field), spillway.sum(field), field != Field.SPILLED_RECORDS));
    add.accept("Map time", Field.MAP_MILLIS);
    add.accept("Reduce time", Field.REDUCE_MILLIS);
    add.accept("CPU time", Field.CPU_MILLIS);
    add.accept("Spilled records", Field.SPILLED_RECORDS);
    add.accept("Job time", Field.JOB_MILLIS);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.addAll(verdict.lines);
    lines.addAll(notes);
    lines.add("");
    lines.add(String.format(COLUMNS, "", "stock", "Spillway", "ratio"));
    for (Row row : rows) {
      lines.add(
          String.format(
              COLUMNS, row.name, row.show(row.stock), row.show(row.spillway), row.ratio()));
    }
    lines.add("");
    return lines;
  }
}
