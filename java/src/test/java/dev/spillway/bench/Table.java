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

  static String of(Results results, Collection<String> collectors, List<String> rivals) {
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
    for (String name : results.workloads()) {
      List<String> cells = new ArrayList<>();
      columns.values().forEach(column -> cells.add(column.apply(name)));
      table.append("\n| ").append(String.join(" | ", cells)).append(" |");
    }
    table.append("\n");

    for (String rival : rivals) {
      double wall = results.meanSpeedup(SPILLWAY, rival, WALL_SECONDS);
      if (!Double.isNaN(wall)) {
        table.append(
            String.format(
                Locale.ROOT,
                "%nGeometric mean of the %d headline workloads: %.1fx %s in wall time, %.1fx in CPU"
                    + " time.%n",
                Workloads.HEADLINE.size(),
                wall,
                rival,
                results.meanSpeedup(SPILLWAY, rival, CPU_SECONDS)));
      }
    }
    double growth =
        results.median("tera-10x", SPILLWAY, WALL_SECONDS)
            / results.median("tera", SPILLWAY, WALL_SECONDS);
    if (!Double.isNaN(growth)) {
      table.append(format("%n`tera-10x` takes Spillway %.1f times as long as `tera`.%n", growth));
    }
    return table.toString();
  }

  private static String format(String pattern, double figure) {
    return Double.isNaN(figure) ? "-" : String.format(Locale.ROOT, pattern, figure);
  }
}
