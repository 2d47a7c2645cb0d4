package dev.spillway.cli.survey;

/**
 * What a run's history says of its maps or of its reducers, and what that is worth. {@code
 * scripts/bench --estimate} fits the weights.
 */
enum Side {
  MAP(2.10, 1.47),
  REDUCE(0.60, 1.46);

  /** A map takes about this long to commit and report, with any collector. */
  private static final long MAP_ENDING_MILLIS = 200;

  /** A reducer takes about this long to start and to fetch, however little there is. */
  private static final long REDUCER_START_MILLIS = 1800;

  /** The milliseconds that Spillway saves for each of {@link #thousandRecords}. */
  final double recordWeight;

  /** The milliseconds that Spillway saves for each of {@link #sortMillis}. */
  final double timeWeight;

  Side(double recordWeight, double timeWeight) {
    this.recordWeight = recordWeight;
    this.timeWeight = timeWeight;
  }

  double thousandRecords(History run) {
    return (this == MAP ? run.mapOutputRecords : run.shuffledRecords) / 1000.0;
  }

  double sortMillis(History run) {
    return Math.max(
        0,
        this == MAP
            ? run.mapSortMillis - MAP_ENDING_MILLIS * run.maps
            : run.shuffleMillis - REDUCER_START_MILLIS * run.reducers);
  }

  long containerMillis(History run) {
    return this == MAP ? run.mapMillis : run.reduceMillis;
  }

  /** The share of the tasks that ran on stock. */
  double stockShare(History run) {
    double tasks = this == MAP ? run.maps : run.reducers;
    double natives = this == MAP ? run.nativeMaps : run.nativeReducers;
    return natives >= tasks ? 0 : 1 - natives / tasks;
  }
}
