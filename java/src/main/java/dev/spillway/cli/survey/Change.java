package dev.spillway.cli.survey;

import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.regression.SimpleRegression;

/**
 * The measured change of a job that ran both ways. Each run on Spillway is set against the stock
 * runs nearest to it in input size, whose times are scaled to its own input.
 */
final class Change {
  private static final int NEIGHBOURS = 5;

  /** Sizes are logarithms. Stock's must span this much to show how its time grows with them. */
  private static final double TELLING_SPAN = Math.log(1.5);

  /** Scaling further than this is a guess, and the report says so. */
  private static final double FAR = Math.log(2);

  /**
   * A run this far from the usual size, such as an empty one, tells nothing of the growth there.
   */
  private static final double UNRELATED = Math.log(20);

  final int stockRuns;
  final int spillwayRuns;

  /** What Spillway's runs took, and what they would have taken on stock. */
  final double spillwayMillis;

  final double stockMillis;

  /** Whether some run on Spillway has no stock run of about its size. */
  final boolean isRough;

  /**
   * Negative if Spillway's runs took longer. It leaves out the runs that make a change rough, since
   * one small trial on stock, scaled to a full input, would outweigh a whole cluster's saving.
   */
  final double savedMillis;

  private Change(History[] stock, History[] spillway) {
    stockRuns = stock.length;
    spillwayRuns = spillway.length;
    Arrays.sort(stock, Comparator.comparingDouble(Change::size));
    double[] sizes = Arrays.stream(stock).mapToDouble(Change::size).toArray();
    double usualSize = median(Arrays.stream(spillway).mapToDouble(Change::size).toArray());
    double growth = growth(stock, usualSize);
    double expected = 0;
    double saved = 0;
    boolean isFar = false;
    for (History run : spillway) {
      int[] nearest = nearest(sizes, size(run));
      double onStock =
          median(
              Arrays.stream(nearest)
                  .mapToDouble(
                      at ->
                          stock[at].containerMillis() * Math.exp(growth * (size(run) - sizes[at])))
                  .toArray());
      expected += onStock;
      if (Math.abs(size(run) - sizes[nearest[0]]) > FAR) {
        isFar = true;
      } else {
        saved += onStock - run.containerMillis();
      }
    }
    stockMillis = expected;
    savedMillis = saved;
    isRough = isFar;
    spillwayMillis = Arrays.stream(spillway).mapToDouble(History::containerMillis).sum();
  }

  static Optional<Change> of(List<History> runs) {
    History[] stock =
        runs.stream()
            .filter(run -> isComparable(run) && !run.ranOnSpillway())
            .toArray(History[]::new);
    History[] spillway =
        runs.stream()
            .filter(run -> isComparable(run) && run.ranOnSpillway())
            .toArray(History[]::new);
    return stock.length == 0 || spillway.length == 0
        ? Optional.empty()
        : Optional.of(new Change(stock, spillway));
  }

  /** A run with a third party's plug-in measures neither stock nor Spillway. */
  private static boolean isComparable(History run) {
    return run.containerMillis() > 0 && !run.isMapOnly() && !run.hasOwnPlugIn();
  }

  /** Every input format counts its records, but not every one its bytes. */
  private static double size(History run) {
    return Math.log(Math.max(1, run.inputRecords));
  }

  /**
   * The power of the input size that stock's time grows with: 0 for a job that is all overhead, and
   * 1, which is assumed where the runs do not tell, for one that has none.
   */
  private static double growth(History[] stock, double usualSize) {
    SimpleRegression line = new SimpleRegression();
    DoubleSummaryStatistics sizes = new DoubleSummaryStatistics();
    for (History run : stock) {
      if (Math.abs(size(run) - usualSize) <= UNRELATED) {
        line.addData(size(run), Math.log(run.containerMillis()));
        sizes.accept(size(run));
      }
    }
    // A sort grows a little faster than its input, and anything steeper is noise.
    boolean tells = sizes.getMax() - sizes.getMin() >= TELLING_SPAN;
    return tells ? Math.max(0, Math.min(1.2, line.getSlope())) : 1;
  }

  /** The places of the nearest sizes, nearest first, without any that is far beyond the first. */
  private static int[] nearest(double[] sizes, double size) {
    int found = Arrays.binarySearch(sizes, size);
    int place = found < 0 ? ~found : found;
    int[] nearest =
        IntStream.range(Math.max(0, place - NEIGHBOURS), Math.min(sizes.length, place + NEIGHBOURS))
            .boxed()
            .sorted(Comparator.comparingDouble(at -> Math.abs(sizes[at] - size)))
            .limit(NEIGHBOURS)
            .mapToInt(at -> at)
            .toArray();
    double reach = Math.abs(sizes[nearest[0]] - size) + TELLING_SPAN;
    return Arrays.stream(nearest).filter(at -> Math.abs(sizes[at] - size) <= reach).toArray();
  }

  private static double median(double[] values) {
    Arrays.sort(values);
    return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
  }

  double percent() {
    return 100 * (spillwayMillis / stockMillis - 1);
  }

  String describe() {
    return String.format(Locale.ROOT, "%+.0f%%%s", percent(), isRough ? " (rough)" : "");
  }
}
