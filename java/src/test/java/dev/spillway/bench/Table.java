package dev.spillway.bench;

import static dev.spillway.bench.Bench.SPILLWAY;
import static dev.spillway.bench.Bench.STOCK;
import static dev.spillway.bench.Results.Measure.CPU_SECONDS;
import static dev.spillway.bench.Results.Measure.JAVA_ORDER_TASKS;
import static dev.spillway.bench.Results.Measure.PEAK_MB;
import static dev.spillway.bench.Results.Measure.WALL_SECONDS;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The results in Markdown. */
final class Table {
  private Table() {}

  /** The table for those of {@code workloads} that ran, or nothing. */
  static String of(
      Results results,
      Collection<String> workloads,
      Collection<String> collectors,
      List<String> rivals,
      List<String> headline) {
    List<String> rows = new ArrayList<>(results.workloads());
    rows.retainAll(workloads);
    if (rows.isEmpty()) {
      return "";
    }
    Map<String, Function<String, String>> columns = new LinkedHashMap<>();
    columns.put("Workload", name -> "`" + name + "`");
    for (String collector : collectors) {
      columns.put(
          collector + ", s", name -> format("%.2f", results.median(name, collector, WALL_SECONDS)));
    }
    for (String rival : rivals) {
      columns.put(
          "vs " + rival,
          name -> format("%.1fx", results.speedup(name, SPILLWAY, rival, WALL_SECONDS)));
    }
    columns.put(
        "CPU vs stock",
        name -> format("%.1fx", results.speedup(name, SPILLWAY, STOCK, CPU_SECONDS)));
    for (String limit : collectors) {
      if (!rivals.contains(limit) && !limit.equals(SPILLWAY)) {
        columns.put(
            "CPU over " + limit,
            name -> format("%.1f", results.speedup(name, limit, SPILLWAY, CPU_SECONDS)));
      }
    }
    columns.put(
        "Peak MB (stock's)",
        name ->
            format("%.0f", results.median(name, SPILLWAY, PEAK_MB))
                + (" (" + format("%.0f", results.median(name, STOCK, PEAK_MB)) + ")"));
    columns.put(
        "Order", name -> results.median(name, SPILLWAY, JAVA_ORDER_TASKS) > 0 ? "Java" : "native");

    StringBuilder table =
        new StringBuilder("| " + String.join(" | ", columns.keySet()) + " |\n|---|");
    columns.keySet().stream().skip(1).forEach(column -> table.append("--:|"));
    for (String name : rows) {
      List<String> cells = new ArrayList<>();
      columns.values().forEach(column -> cells.add(column.apply(name)));
      table.append("\n| ").append(String.join(" | ", cells)).append(" |");
    }
    table.append("\n");

    for (String rival : rivals) {
      double wall = results.meanSpeedup(headline, SPILLWAY, rival, WALL_SECONDS);
      if (!Double.isNaN(wall)) {
        table.append(
            String.format(
                Locale.ROOT,
                "%nGeometric mean of the %d headline workloads: %.1fx %s in wall time, %.1fx in CPU"
                    + " time.%n",
                headline.size(),
                wall,
                rival,
                results.meanSpeedup(headline, SPILLWAY, rival, CPU_SECONDS)));
      }
    }
    return table.append("\n").toString();
  }

  static String growth(Results results, String larger, String smaller) {
    double growth =
        results.median(larger, SPILLWAY, WALL_SECONDS)
            / results.median(smaller, SPILLWAY, WALL_SECONDS);
    return Double.isNaN(growth)
        ? ""
        : "`"
            + larger
            + "` takes Spillway "
            + format("%.1f", growth)
            + " times as long as `"
            + smaller
            + "`.\n";
  }

  private static String format(String pattern, double figure) {
    return Double.isNaN(figure) ? "-" : String.format(Locale.ROOT, pattern, figure);
  }
}
