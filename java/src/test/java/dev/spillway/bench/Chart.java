package dev.spillway.bench;

import static dev.spillway.bench.Results.Measure.WALL_SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each contender's speed as a multiple of stock's, as an SVG bar chart. */
final class Chart {
  private static final int WIDTH = 720;
  private static final int LEFT = 120;
  private static final int TOP = 56;
  private static final int BAR = 13;
  private static final int GAP = 10;
  private static final String[] COLOURS = {"#0b6bcb", "#d98a1f", "#9aa3ad"};

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  /** Draws the headline workloads, or all of them if none of those ran. */
  static String of(Results results, List<String> collectors) {
    List<String> workloads = new ArrayList<>(results.workloads());
    if (workloads.stream().anyMatch(Workloads.HEADLINE::contains)) {
      workloads =
          Stream.of(JobWorkload.NAMES, Workloads.HEADLINE, ReduceWorkload.HEADLINE)
              .flatMap(List::stream)
              .filter(workloads::contains)
              .collect(Collectors.toList());
    }
    return new Chart().draw(results, workloads, collectors);
  }

  private String draw(Results results, List<String> workloads, List<String> collectors) {
    int group = BAR * collectors.size() + GAP;
    double longest =
        workloads.stream()
            .flatMap(
                name -> collectors.stream().map(collector -> speedup(results, name, collector)))
            .filter(Double::isFinite)
            .reduce(1.0, Math::max);
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='12'>",
        WIDTH, TOP + group * workloads.size());
    add("<rect width='100%%' height='100%%' fill='white'/>");
    add(
        "<text x='%d' y='20' font-size='15' font-weight='bold'>Speed as a multiple of"
            + " stock's</text>",
        LEFT);
    for (int series = 0; series < collectors.size(); series++) {
      bar(LEFT + 130 * series, 30, BAR, series, collectors.get(series));
    }
    for (int row = 0; row < workloads.size(); row++) {
      int y = TOP + row * group;
      add(
          "<text x='%d' y='%d' text-anchor='end'>%s</text>",
          LEFT - 8, y + group / 2, workloads.get(row));
      for (int series = 0; series < collectors.size(); series++) {
        double speedup = speedup(results, workloads.get(row), collectors.get(series));
        if (Double.isFinite(speedup)) {
          String label = String.format(Locale.ROOT, "%.1fx", speedup);
          bar(LEFT, y + series * BAR, speedup / longest * (WIDTH - LEFT - 50), series, label);
        }
      }
    }
    add("</svg>");
    return svg.toString();
  }

  private static double speedup(Results results, String workload, String collector) {
    return results.speedup(workload, collector, Bench.STOCK, WALL_SECONDS);
  }

  private void bar(int x, int y, double width, int series, String label) {
    add(
        "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
        x, y, width, BAR - 1, COLOURS[series % COLOURS.length]);
    add(
        "<text x='%.1f' y='%d'>%s</text>",
        x + width + 5, y + BAR - 3, label.replace("&", "&amp;").replace("<", "&lt;"));
  }

  private void add(String pattern, Object... arguments) {
    svg.append(String.format(Locale.ROOT, pattern, arguments)).append('\n');
  }
}
