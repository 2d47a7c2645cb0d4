package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One run's figures, summed over its jobs. */
final class Figures {
  final List<JobRecord> jobs;

  /** Below this much output, a map task infers no layout. */
  private static final long WORTH_A_GUESS = 2 << 20;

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

  /** The doubts, and for each job why some of its work was not native. */
  List<String> reasons() {
    List<String> reasons = doubts();
    for (JobRecord job : jobs) {
      String id = job.get(Note.ID) + ": ";
      if (!job.get(Note.PROBLEM).isEmpty()) {
        reasons.add(id + "doctor says: " + job.get(Note.PROBLEM));
      }
      if (!job.get(Note.FINAL_SETTING).isEmpty()) {
        reasons.add(id + "the site has the final setting " + job.get(Note.FINAL_SETTING));
      }
      if (!job.get(Note.OWN_SHUFFLE).isEmpty()) {
        reasons.add(id + "its reducers kept the job's own plug-in, " + job.get(Note.OWN_SHUFFLE));
      }
      if (job.get(Field.JAVA_ORDER_TASKS) > 0) {
        reasons.add(
            id + "the order was " + job.order() + ": " + whyInJava(job) + ". Their logs say more.");
      }
    }
    return reasons;
  }

  private static String whyInJava(JobRecord job) {
    if (!job.get(Note.LAYOUT).isEmpty()) {
      return "the declared layout and the comparator disagree";
    } else if (job.get(Field.INFERS) == 0) {
      return "no known order fits the keys, and " + Settings.KEY_INFER + " is false";
    }
    boolean isSmall = job.get(Field.MAP_OUTPUT_BYTES) < WORTH_A_GUESS * job.get(Field.MAPS);
    return "no known order fits the keys, and "
        + (isSmall ? "they are too few to infer one" : "no inferred one does");
  }

  /** Fails if this run, which was to be stock's, had Spillway. */
  void requireStock() throws IOException {
    String setting =
        jobs.stream()
            .map(job -> job.get(Note.FINAL_SETTING))
            .filter(text -> text.contains("dev.spillway"))
            .findAny()
            .orElse("");
    if (!setting.isEmpty() || sum(Field.NATIVE_TASKS) + sum(Field.NATIVE_REDUCES) > 0) {
      throw new IOException(
          "the first run was not stock's, so there is nothing to compare Spillway with: "
              + (setting.isEmpty()
                  ? "the nodes have a final setting that switches Spillway on"
                  : "the site has the final setting " + setting));
    }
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
