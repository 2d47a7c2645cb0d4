package dev.spillway.cli.survey;

import dev.spillway.cli.Terminal;
import dev.spillway.cli.WrongArgument;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.apache.commons.math3.stat.regression.SimpleRegression;

/**
 * {@code scripts/bench --estimate}: sets the estimate from each job's run on stock against what its
 * run on Spillway saved, and fits the weights anew on the jobs that are meant for that.
 */
public final class EstimateCheck {
  private EstimateCheck() {}

  /** One job's two runs. */
  private static final class Pair {
    final TrialJob job;
    final History stock;
    final History spillway;
    final Saving estimate;

    Pair(TrialJob job, TrialRuns runs) throws IOException, WrongArgument {
      this.job = job;
      List<History> both =
          Survey.read(Collections.singletonList(runs.historyOf(job).toString())).groups.get(0).runs;
      stock = both.get(0);
      spillway = both.get(both.size() - 1);
      if (stock.ranOnSpillway()
          || spillway.nativeMaps < spillway.maps
          || spillway.nativeReducers < spillway.reducers) {
        throw new IOException(runs.historyOf(job) + " does not hold a run of each kind");
      }
      estimate = Estimate.of(stock);
    }

    double saved(ToLongFunction<History> time) {
      return time.applyAsLong(stock) - time.applyAsLong(spillway);
    }

    /** As a share of the job's container time on stock, since a saving may be near zero. */
    double error() {
      return (estimate.likely - saved(History::containerMillis)) / stock.containerMillis();
    }

    boolean isInRange() {
      double saved = saved(History::containerMillis);
      return estimate.low <= saved && saved <= estimate.high;
    }
  }

  /** Takes the folder for inputs and histories, and the jobs to run. */
  public static void main(String[] arguments) {
    try {
      TrialRuns runs = new TrialRuns(Paths.get(arguments[0]));
      List<TrialJob> wanted = named(Arrays.asList(arguments).subList(1, arguments.length));
      wanted.removeIf(job -> Files.exists(runs.historyOf(job)));
      if (!wanted.isEmpty()) {
        runs.run(wanted);
      }
      List<Pair> fitted = new ArrayList<>();
      List<Pair> checked = new ArrayList<>();
      for (TrialJob job : TrialJob.values()) {
        if (Files.exists(runs.historyOf(job))) {
          (job.isForFitting() ? fitted : checked).add(new Pair(job, runs));
        }
      }
      print("Fitted on", fitted);
      print("Checked on", checked);
      for (Side side : Side.values()) {
        System.out.printf(
            Locale.ROOT,
            "%s weights fit as %.2f and %.2f, and are %.2f and %.2f.%n",
            side,
            fit(fitted, side, side::thousandRecords),
            fit(fitted, side, side::sortMillis),
            side.recordWeight,
            side.timeWeight);
      }
    } catch (Exception failure) {
      Terminal.error(failure.toString());
      System.exit(1);
    }
    System.exit(0);
  }

  private static List<TrialJob> named(List<String> names) throws WrongArgument {
    List<TrialJob> all = Arrays.asList(TrialJob.values());
    for (String name : names) {
      if (all.stream().noneMatch(job -> job.toString().equals(name))) {
        throw new WrongArgument("no job " + name + "; there are " + all);
      }
    }
    return all.stream()
        .filter(job -> names.isEmpty() || names.contains(job.toString()))
        .collect(Collectors.toList());
  }

  private static void print(String title, List<Pair> pairs) {
    System.out.println(
        "\n| "
            + title
            + " | Stock, s | Estimate, s | Range, s | Saved, s | Error, % of stock | In range |");
    System.out.println("|---|--:|--:|--:|--:|--:|---|");
    for (Pair pair : pairs) {
      Saving estimate = pair.estimate;
      System.out.printf(
          Locale.ROOT,
          "| `%s` | %.1f | %.1f | %.1f to %.1f | %.1f | %+.0f | %s |%n",
          pair.job,
          pair.stock.containerMillis() / 1e3,
          estimate.likely / 1e3,
          estimate.low / 1e3,
          estimate.high / 1e3,
          pair.saved(History::containerMillis) / 1e3,
          100 * pair.error(),
          pair.isInRange() ? "yes" : "no");
    }
    System.out.printf(
        Locale.ROOT,
        "%nIn all %.1f s were estimated and %.1f s saved. The median error is %.0f%% of stock's"
            + " time.%n",
        pairs.stream().mapToDouble(pair -> pair.estimate.likely).sum() / 1e3,
        pairs.stream().mapToDouble(pair -> pair.saved(History::containerMillis)).sum() / 1e3,
        100
            * new Median()
                .evaluate(pairs.stream().mapToDouble(pair -> Math.abs(pair.error())).toArray()));
  }

  /** The slope of the least-squares line through the origin. */
  private static double fit(List<Pair> pairs, Side side, ToDoubleFunction<History> term) {
    SimpleRegression line = new SimpleRegression(false);
    pairs.forEach(
        pair -> line.addData(term.applyAsDouble(pair.stock), pair.saved(side::containerMillis)));
    return line.getSlope();
  }
}
