package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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

  private Figures only(Predicate<JobRecord> wanted) {
    return new Figures(jobs.stream().filter(wanted).collect(Collectors.toList()), sides);
  }

  /** Whether each job that sorts has plug-ins of its own, and there is such a job. */
  boolean leavesSpillwayNothing() {
    return jobs.stream().anyMatch(JobRecord::hasOwnPlugIns)
        && jobs.stream().allMatch(job -> job.hasOwnPlugIns() || job.get(Field.MAP_ONLY) == 1);
  }

  /** One line for each job that was left as it is. */
  List<String> ownPlugIns() {
    return only(JobRecord::hasOwnPlugIns).jobs.stream()
        .map(
            job ->
                job.get(Note.ID)
                    + (job.isDag()
                        ? ": kept its edges, since it has its own scheduler "
                        : ": kept its collector and its shuffle, since it has its own ")
                    + job.get(Note.OWN_PLUG_INS))
        .collect(Collectors.toList());
  }

  /** Why this run may not be a run of Spillway. */
  List<String> doubts() {
    List<String> doubts = new ArrayList<>(ownPlugIns());
    List<JobRecord> uncounted = only(job -> job.get(Field.ENDED) == 0 && !job.hasOwnPlugIns()).jobs;
    List<String> edges = edgesOnStock();
    doubts.addAll(edges);
    Figures mapReduce = only(job -> !job.isDag());
    if (jobs.isEmpty()) {
      doubts.add(
          "Spillway did not run: the program submitted no job from its own JVM."
              + (TezPlugIns.isTezPresent() ? Dags.WHY_UNSEEN : ""));
    } else if (sum(Field.MAP_ONLY) == jobs.size()) {
      doubts.add(
          "Spillway did not run: "
              + (hasDags() ? "no DAG has a sorted edge." : "a map-only job sorts nothing."));
    } else if (mapReduce.sum(Field.FALLBACK_TASKS) > 0) {
      doubts.add(
          String.format(
              "Spillway did not run in %d of %d map tasks, which fell back to stock's collector."
                  + " Their status gives the reason, and so does doctor.",
              mapReduce.sum(Field.FALLBACK_TASKS), mapReduce.sum(Field.MAPS)));
    } else if (mapReduce.sum(Field.FALLBACK_REDUCES) > 0) {
      doubts.add(
          String.format(
              "Spillway did not run in %d of %d reduce tasks, which fell back to stock's merge."
                  + " Their logs give the reason, and so does doctor.",
              mapReduce.sum(Field.FALLBACK_REDUCES), mapReduce.sum(Field.REDUCES)));
    } else if (sum(sides.hasMap ? Field.NATIVE_TASKS : Field.NATIVE_REDUCES) == 0
        && !leavesSpillwayNothing()
        && edges.isEmpty()
        && uncounted.isEmpty()) {
      doubts.add(
          "Nothing shows that Spillway ran: no task counted it. There were no maps, or"
              + " spillway.counters is false, or the cluster kept no counters.");
    }
    for (JobRecord job : uncounted) {
      doubts.add(job.get(Note.ID) + ": " + job.whyUncounted() + ", so its tasks are not counted.");
    }
    return doubts;
  }

  /** An edge that the application master leaves alone counts no fallback. */
  private List<String> edgesOnStock() {
    List<String> lines = new ArrayList<>();
    for (JobRecord dag : only(job -> job.isDag() && !job.hasOwnPlugIns()).jobs) {
      long outputs = sides.hasMap ? dag.get(Field.MAPS) - dag.get(Field.NATIVE_TASKS) : 0;
      long inputs = sides.hasReduce ? dag.get(Field.REDUCES) - dag.get(Field.NATIVE_REDUCES) : 0;
      if (outputs > 0 || inputs > 0) {
        long fallbacks = dag.get(Field.FALLBACK_TASKS) + dag.get(Field.FALLBACK_REDUCES);
        lines.add(
            String.format(
                "%s: %d sorted outputs and %d sorted inputs did not count as native. %s",
                dag.get(Note.ID),
                outputs,
                inputs,
                fallbacks > 0
                    ? fallbacks + " fell back to stock, and their tasks' logs give the reason."
                    : "Ask doctor, or see the application master's log."));
      }
    }
    return lines;
  }

  boolean hasDags() {
    return jobs.stream().anyMatch(JobRecord::isDag);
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
    Figures switched = only(job -> !job.hasOwnPlugIns());
    if (!setting.isEmpty()
        || switched.sum(Field.NATIVE_TASKS) + switched.sum(Field.NATIVE_REDUCES) > 0) {
      throw new IOException(
          "the first run was not stock's, so there is nothing to compare Spillway with: "
              + (setting.isEmpty()
                  ? "the nodes have a final setting that switches Spillway on"
                  : "the site has the final setting " + setting));
    }
  }

  String summary() {
    String ofJobs =
        only(job -> !job.isDag())
            .summary(
                "%d of %d map tasks ran natively, %d of them with the job's Java comparator."
                    + " %d of %d reduce tasks ran natively. Jobs: %d, map-only: %d.");
    String ofDags =
        only(JobRecord::isDag)
            .summary(
                "%d of %d sorted outputs ran natively, %d of them with a Java comparator."
                    + " %d of %d sorted inputs ran natively. DAGs: %d, without a sorted edge: %d.");
    if (!hasDags()) {
      return ofJobs;
    }
    return jobs.stream().allMatch(JobRecord::isDag) ? ofDags : ofJobs + " " + ofDags;
  }

  private String summary(String format) {
    Figures ended = only(job -> job.get(Field.ENDED) == 1);
    return String.format(
        format,
        ended.sum(Field.NATIVE_TASKS),
        ended.sum(Field.MAPS),
        ended.sum(Field.JAVA_ORDER_TASKS),
        ended.sum(Field.NATIVE_REDUCES),
        ended.sum(Field.REDUCES),
        ended.jobs.size(),
        ended.sum(Field.MAP_ONLY));
  }
}
