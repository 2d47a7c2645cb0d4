package dev.spillway.cli.survey;

/**
 * The container time that Spillway would save on one run. {@code scripts/bench --estimate} fits the
 * weights, and checks them on other jobs.
 */
final class Estimate {
  /** The milliseconds saved for each of {@link #mapTerms}. */
  static final double[] MAP_WEIGHTS = {1.68, 0.37};

  /** The milliseconds saved for each of {@link #reduceTerms}. */
  static final double[] REDUCE_WEIGHTS = {0.60};

  /** A map takes about this long to commit and report, with any collector. */
  private static final long MAP_ENDING_MILLIS = 200;

  /**
   * The weights are one machine's, and would promise a faster one more than its tasks took. No job
   * of the fit saved more than this share of either side.
   */
  private static final double LIKELY_SHARE_AT_MOST = 0.6;

  private static final double LOW = 0.5;
  private static final double HIGH = 1.4;

  private Estimate() {}

  /** Counts only the tasks that ran on stock. */
  static Saving of(History run) {
    if (run.isMapOnly() || run.hasOwnPlugIn()) {
      return Saving.NONE;
    }
    double likely =
        stockShare(run.nativeMaps, run.maps) * side(MAP_WEIGHTS, mapTerms(run), run.mapMillis)
            + stockShare(run.nativeReducers, run.reducers)
                * side(REDUCE_WEIGHTS, reduceTerms(run), run.reduceMillis);
    // The job's own comparator may take all of the sort's time, with Spillway too.
    double low = Note.on(run).containsKey(Note.JAVA_ORDER) ? 0 : LOW * likely;
    return new Saving(low, likely, HIGH * likely);
  }

  /**
   * History times only a map's last sort and merge, which shows what a comparison costs. The
   * thousands of records stand for the sorts that ran beside the mapper.
   */
  static double[] mapTerms(History run) {
    return new double[] {
      run.mapOutputRecords / 1000.0, Math.max(0, run.mapSortMillis - MAP_ENDING_MILLIS * run.maps)
    };
  }

  static double[] reduceTerms(History run) {
    return new double[] {run.shuffledRecords / 1000.0};
  }

  private static double side(double[] weights, double[] terms, long millis) {
    double sum = 0;
    for (int at = 0; at < terms.length; at++) {
      sum += weights[at] * terms[at];
    }
    return Math.max(0, Math.min(sum, LIKELY_SHARE_AT_MOST * millis));
  }

  private static double stockShare(long nativeTasks, int tasks) {
    return nativeTasks >= tasks ? 0 : 1 - (double) nativeTasks / tasks;
  }
}
