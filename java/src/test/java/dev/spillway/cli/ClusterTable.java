package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/** Times a job on stock, with the collector alone and with both sides, as rows of a table. */
final class ClusterTable {
  private final StringBuilder rows =
      new StringBuilder(
          "| Job | Runs with | Job, s | Maps, s | Reducers, s | CPU, s | Job vs stock | CPU vs"
              + " stock |\n"
              + "|---|---|--:|--:|--:|--:|--:|--:|\n");
  private final Program program;
  private final File logs;

  ClusterTable(Program program, File logs) {
    this.program = program;
    this.logs = logs;
  }

  /** Returns whether Spillway ran, and all outputs hold the same records. */
  boolean add(String job) throws IOException, InterruptedException {
    Figures stock = run(job, "stock", Sides.NONE);
    addRow(job, "stock", stock, stock);
    boolean isWell = true;
    for (Sides sides : Arrays.asList(Sides.MAP, Sides.BOTH)) {
      String name = sides == Sides.MAP ? "collector" : "both";
      Figures figures = run(job, name, sides);
      addRow(job, name, figures, stock);
      Verdict verdict =
          new OutputDiff(
                  program.configuration(), new Criteria(), output(job, "stock"), output(job, name))
              .verdict();
      Terminal.print(verdict.headline());
      figures.reasons().forEach(Terminal::print);
      isWell &= verdict.hasSameRecords() && figures.doubts().isEmpty();
    }
    return isWell;
  }

  private Figures run(String job, String name, Sides sides)
      throws IOException, InterruptedException {
    ChildRun child = new ChildRun(program, sides);
    child.arguments = new ArrayList<>(program.arguments);
    Collections.replaceAll(child.arguments, Comparison.OUT, output(job, name).toString());
    return child.runLogged(job + "-" + name, logs);
  }

  private static Path output(String job, String name) {
    return new Path("/outputs/" + job + "/" + name);
  }

  private void addRow(String job, String name, Figures figures, Figures stock) {
    rows.append("| ").append(job).append(" | ").append(name);
    for (Field time :
        Arrays.asList(Field.JOB_MILLIS, Field.MAP_MILLIS, Field.REDUCE_MILLIS, Field.CPU_MILLIS)) {
      rows.append(String.format(Locale.ROOT, " | %.0f", figures.sum(time) / 1000.0));
    }
    for (Field time : Arrays.asList(Field.JOB_MILLIS, Field.CPU_MILLIS)) {
      rows.append(
          String.format(Locale.ROOT, " | %.1fx", (double) stock.sum(time) / figures.sum(time)));
    }
    rows.append(" |\n");
  }

  @Override
  public String toString() {
    return rows.toString();
  }
}
