package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.util.ArrayList;
import java.util.List;

/** One run's figures, summed over its jobs. */
final class Figures {
  final List<JobRecord> jobs;

  private final Sides sides;

  Figures(List<JobRecord> jobs, Sides sides) {
    this.sides = sides;
    this.jobs = jobs;
  }

  long sum(Field field) {
    return jobs.stream().mapToLong(job -> job.get(field)).sum();
  }

  /** Why this run may not be a run of Spillway. */
  List<String> doubts() {
    List<String> doubts = new ArrayList<>();
    if (jobs.isEmpty()) {
      doubts.add("Spillway did not run: the program submitted no job from its own JVM.");
    } else if (sum(Field.MAP_ONLY) == jobs.size()) {
      doubts.add("Spillway did not run: a map-only job sorts nothing.");
    } else if (sum(Field.FALLBACK_TASKS) > 0) {
      doubts.add(
          String.format(
              "Spillway did not run in %d of %d map tasks, which fell back to stock's collector."
                  + " Their status gives the reason, and so does doctor.",
              sum(Field.FALLBACK_TASKS), sum(Field.MAPS)));
    } else if (sum(Field.FALLBACK_REDUCES) > 0) {
      doubts.add(
          String.format(
              "Spillway did not run in %d of %d reduce tasks, which fell back to stock's merge."
                  + " Their logs give the reason, and so does doctor.",
              sum(Field.FALLBACK_REDUCES), sum(Field.REDUCES)));
    } else if (sum(sides.hasMap ? Field.NATIVE_TASKS : Field.NATIVE_REDUCES) == 0) {
      doubts.add(
          "Nothing shows that Spillway ran: no task counted it. There were no maps, or"
              + " spillway.counters is false, or the cluster kept no counters.");
    }
    return doubts;
  }

  String summary() {
    return String.format(
        "%d of %d map tasks ran natively, %d of them with the job's Java comparator."
            + " %d of %d reduce tasks ran natively. Jobs: %d, map-only: %d.",
        sum(Field.NATIVE_TASKS),
        sum(Field.MAPS),
        sum(Field.JAVA_ORDER_TASKS),
        sum(Field.NATIVE_REDUCES),
        sum(Field.REDUCES),
        jobs.size(),
        sum(Field.MAP_ONLY));
  }
}
