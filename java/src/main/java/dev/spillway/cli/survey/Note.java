package dev.spillway.cli.survey;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** A reason why a job has nothing to gain, or something to check before it switches. */
enum Note {
  FALLBACK("Fell back to stock"),
  COUNTERS("Counters near the limit"),
  JAVA_ORDER("Keys probably ordered in Java"),
  OWN_PLUG_IN("Another collector or shuffle"),
  MAP_ONLY("Map-only, so nothing to gain"),
  NO_CONFIGURATION("Plug-ins and keys unknown");

  /** Spillway adds up to five counters, and a job's own may vary with its data. */
  private static final int COUNTER_MARGIN = 10;

  /** A map infers a layout only after about this many bytes. */
  private static final long INFERENCE_BYTES = 2 << 20;

  final String title;

  Note(String title) {
    this.title = title;
  }

  /** The notes on one run, each with its particulars. */
  static Map<Note, String> on(History run) {
    Map<Note, String> notes = new EnumMap<>(Note.class);
    if (run.isMapOnly()) {
      notes.put(MAP_ONLY, "it sorts nothing");
      return notes;
    }
    if (run.fallbackMaps + run.fallbackReducers > 0) {
      notes.put(FALLBACK, "the tasks' logs say why");
    }
    int limit = run.settings == null ? MRJobConfig.COUNTERS_MAX_DEFAULT : run.settings.counterLimit;
    if (run.limitedCounters >= limit - COUNTER_MARGIN) {
      String advice = "%d of %d, and Spillway adds up to 5 unless spillway.counters=false";
      notes.put(COUNTERS, String.format(Locale.ROOT, advice, run.limitedCounters, limit));
    }
    if (run.settings == null) {
      notes.put(NO_CONFIGURATION, "there is no configuration");
    } else if (run.hasOwnPlugIn()) {
      notes.put(OWN_PLUG_IN, "it has the " + run.settings.ownPlugIns);
    }
    String javaOrder = whyInJava(run);
    if (javaOrder != null) {
      notes.put(JAVA_ORDER, javaOrder);
    }
    return notes;
  }

  /** Returns null if the keys were ordered natively, or probably would be. */
  private static String whyInJava(History run) {
    if (run.nativeMaps > 0 && (run.settings == null || run.settings.hasOurCounters)) {
      return run.javaOrderMaps == 0
          ? null
          : run.javaOrderMaps + " of " + Words.count(run.maps, "map") + " on Spillway sorted so";
    }
    switch (run.settings == null ? KeyOutlook.NATIVE : run.settings.keys) {
      case NOT_INFERRED:
        return "the order is the job's own, and spillway.key.infer is false";
      case PARSED:
        return "the job has its own comparator for text or bytes";
      case INFERRED:
        return run.mapOutputBytes < INFERENCE_BYTES * run.maps
            ? "the order is the job's own, and the maps write too little to infer it"
            : null;
      default:
        return null;
    }
  }
}
