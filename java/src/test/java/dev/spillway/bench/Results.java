package dev.spillway.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Every counted trial. A figure is NaN where a collector did not run a workload. */
final class Results {
  enum Measure {
    WALL_SECONDS,
    CPU_SECONDS,
    PEAK_MB,
    JAVA_ORDER_TASKS
  }

  private final Map<String, Map<String, List<double[]>>> trials = new LinkedHashMap<>();

  /** Takes a trial's line, without its first word. */
  void add(String workload, String collector, String line) {
    String[] fields = line.split(" ");
    double[] units = {1e9, 1e9, 1024, 1};
    double[] trial =
        IntStream.range(0, units.length)
            .mapToDouble(at -> Long.parseLong(fields[at]) / units[at])
            .toArray();
    trials
        .computeIfAbsent(workload, name -> new LinkedHashMap<>())
        .computeIfAbsent(collector, name -> new ArrayList<>())
        .add(trial);
  }

  Collection<String> workloads() {
    return trials.keySet();
  }

  private List<double[]> of(String workload, String collector) {
    return trials
        .getOrDefault(workload, new LinkedHashMap<>())
        .getOrDefault(collector, new ArrayList<>());
  }

  double median(String workload, String collector, Measure measure) {
    return median(of(workload, collector).stream().mapToDouble(trial -> trial[measure.ordinal()]));
  }

  /** The median, over the rounds, of the other's time divided by the collector's. */
  double speedup(String workload, String collector, String other, Measure measure) {
    List<double[]> ours = of(workload, collector);
    List<double[]> theirs = of(workload, other);
    return median(
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .mapToDouble(
                round ->
                    theirs.get(round)[measure.ordinal()] / ours.get(round)[measure.ordinal()]));
  }

  /** The geometric mean over the headline workloads. */
  double meanSpeedup(List<String> headline, String collector, String other, Measure measure) {
    return Math.exp(
        headline.stream()
                .mapToDouble(name -> Math.log(speedup(name, collector, other, measure)))
                .sum()
            / headline.size());
  }

  private static double median(DoubleStream figures) {
    double[] sorted = figures.sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
