package dev.spillway.cli.survey;

/** What a survey keeps of one history file. Its size does not depend on the number of tasks. */
final class History {
  final String file;

  /** These are empty if the history ends before the job's submission. */
  String id = "";

  String name = "";
  String user = "";

  /** Null if the job succeeded and both of its files could be read. */
  Problems.Kind problem;

  String cause = "";

  /** Null without a readable configuration. */
  JobSettings settings;

  boolean isUber;
  long submitTime;
  long finishTime;

  int maps;
  int reducers;

  /** The times are sums over the attempts that succeeded. */
  long mapMillis;

  long reduceMillis;

  /** From the end of each mapper's input to the end of its task: its last sort and its merge. */
  long mapSortMillis;

  /** Until each reducer's first record, without its wait for maps that were still running. */
  long shuffleMillis;

  long inputRecords;
  long mapOutputRecords;
  long mapOutputBytes;
  long shuffledRecords;

  /** The counters that Hadoop's limit applies to, without Spillway's. */
  int limitedCounters;

  long nativeMaps;
  long nativeReducers;
  long fallbackMaps;
  long fallbackReducers;
  long javaOrderMaps;

  History(String file) {
    this.file = file;
  }

  boolean hasSucceeded() {
    return problem == null || problem == Problems.Kind.NO_CONFIGURATION;
  }

  boolean ranOnSpillway() {
    return nativeMaps + nativeReducers > 0;
  }

  boolean isMapOnly() {
    return reducers == 0;
  }

  boolean hasOwnPlugIn() {
    return settings != null && !settings.ownPlugIns.isEmpty();
  }

  long containerMillis() {
    return mapMillis + reduceMillis;
  }

  String describe() {
    String job = id.isEmpty() ? "" : id + " of " + user + ", " + name;
    return job + (job.isEmpty() || cause.isEmpty() ? "" : ": ") + cause;
  }
}
