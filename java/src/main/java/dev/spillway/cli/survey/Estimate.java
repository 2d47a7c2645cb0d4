package dev.spillway.cli.survey;

/**
 * The container time that Spillway would save on one run, from two guesses that fail in different
 * ways. The count of records knows neither the machine nor what a comparison costs. The measured
 * time knows both, but misses the sorts that ran beside a mapper.
 */
final class Estimate {
  /** No job of the fit saved more than this share of either side's time. */
  private static final double LARGEST_SHARE = 0.6;

  private static final double BELOW_THE_LOWER = 0.5;
  private static final double ABOVE_THE_HIGHER = 1.25;

  private Estimate() {}

  /** Counts only the tasks that ran on stock. */
  static Saving of(History run) {
    if (run.isMapOnly() || run.hasOwnPlugIn()) {
      return Saving.NONE;
    }
    double byRecords = 0;
    double byTime = 0;
    for (Side side : Side.values()) {
      double most = LARGEST_SHARE * side.containerMillis(run);
      double share = side.stockShare(run);
      byRecords += share * Math.min(most, side.recordWeight * side.thousandRecords(run));
      byTime += share * Math.min(most, side.timeWeight * side.sortMillis(run));
    }
    // The job's own comparator may take all of the sort's time, with Spillway too.
    boolean mayGainNothing = Note.on(run).containsKey(Note.JAVA_ORDER);
    double low = mayGainNothing ? 0 : BELOW_THE_LOWER * Math.min(byRecords, byTime);
    return new Saving(
        low, Math.sqrt(byRecords * byTime), ABOVE_THE_HIGHER * Math.max(byRecords, byTime));
  }
}
