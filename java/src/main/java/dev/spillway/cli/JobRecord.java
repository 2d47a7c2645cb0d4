package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/**
 * What is known of one job or DAG. A DAG's sorted outputs stand for maps, and its sorted inputs for
 * reduces. A child JVM tells its parent through a file that it replaces whole.
 */
final class JobRecord {
  static final String DAG_PREFIX = "dag_";

  enum Field {
    /** Jobs are numbered from 0, in the order of their submission. */
    NUMBER,
    MAPS,
    REDUCES,
    MAP_ONLY,
    /** Whether it is a DAG that ends with the program's JVM. */
    LOCAL_DAG,
    INFERS,
    /** Whether keys that its reducer takes as one may still have an order. */
    SORTS_WITHIN_GROUPS,
    MAP_PERCENT,
    REDUCE_PERCENT,
    /** Whether it was followed to its end, so that its counters are final. */
    ENDED,
    SUCCEEDED,
    JOB_MILLIS,
    MAP_MILLIS,
    REDUCE_MILLIS,
    CPU_MILLIS,
    VCORES_MILLIS_MAPS,
    VCORES_MILLIS_REDUCES,
    MB_MILLIS_MAPS,
    MB_MILLIS_REDUCES,
    SPILLED_RECORDS,
    SHUFFLE_BYTES,
    MAP_OUTPUT_BYTES,
    MAP_OUTPUT_RECORDS,
    REDUCE_INPUT_GROUPS,
    NATIVE_TASKS,
    FALLBACK_TASKS,
    NATIVE_REDUCES,
    FALLBACK_REDUCES,
    JAVA_ORDER_TASKS
  }

  /** Each is empty if there is none. */
  enum Note {
    ID,
    /** The job's {@code -libjars}. */
    JARS,
    /** A side's setting that the site has made final, with its value. */
    FINAL_SETTING,
    /** What {@code doctor} finds wrong with the job, if a task fell back. */
    PROBLEM,
    /** The value of {@code spillway.key.layout}. */
    LAYOUT,
    /** The collector, shuffle or scheduler of its own, for which it was left as it is. */
    OWN_PLUG_INS,
    /** Why it could not be followed. */
    LOST,
    /** What follows a key in its text output. */
    SEPARATOR
  }

  private final Properties values = new Properties();

  long get(Field field) {
    return Long.parseLong(values.getProperty(field.name(), "0"));
  }

  void set(Field field, long value) {
    values.setProperty(field.name(), Long.toString(value));
  }

  String get(Note note) {
    return values.getProperty(note.name(), "");
  }

  void set(Note note, String text) {
    values.setProperty(note.name(), text);
  }

  void noteKeySettings(Configuration job) {
    set(Note.LAYOUT, Settings.text(job, Settings.KEY_LAYOUT));
    set(Field.INFERS, Settings.constant(job, Settings.KEY_INFER, "TRUE").equals("TRUE") ? 1 : 0);
    set(Note.SEPARATOR, job.get(RecordFile.SEPARATOR, ""));
  }

  boolean isDag() {
    return get(Note.ID).startsWith(DAG_PREFIX);
  }

  boolean mayRunOnCluster() {
    return get(Field.ENDED) + get(Field.LOCAL_DAG) == 0 && !get(Note.ID).startsWith("job_local");
  }

  boolean hasOwnPlugIns() {
    return !get(Note.OWN_PLUG_INS).isEmpty();
  }

  /** Why it has no counters, if it has not ended. */
  String whyUncounted() {
    return get(Note.LOST).isEmpty()
        ? "the program ended before this job did"
        : "this job could not be followed (" + get(Note.LOST) + ")";
  }

  /** Who ordered the keys in the job's map tasks. */
  String order() {
    long inJava = get(Field.JAVA_ORDER_TASKS);
    if (hasOwnPlugIns()) {
      return "its own plug-ins";
    } else if (get(Field.NATIVE_TASKS) == 0) {
      return get(Field.MAP_ONLY) == 1 ? (isDag() ? "none" : "none (map-only)") : "stock's";
    }
    String all = get(Field.MAPS) + (isDag() ? " outputs" : " maps");
    return inJava == 0 ? "native" : "Java in " + inJava + " of " + all;
  }

  void write(Path folder) throws IOException {
    long number = get(Field.NUMBER);
    Path draft = folder.resolve("draft-" + number);
    try (OutputStream out = Files.newOutputStream(draft)) {
      write(out);
    }
    Files.move(draft, folder.resolve("job-" + number), StandardCopyOption.ATOMIC_MOVE);
  }

  void write(OutputStream out) throws IOException {
    values.store(out, null);
  }

  static JobRecord read(InputStream in) throws IOException {
    JobRecord job = new JobRecord();
    job.values.load(in);
    return job;
  }

  static List<JobRecord> readAll(Path folder) throws IOException {
    List<JobRecord> jobs = new ArrayList<>();
    while (Files.exists(folder.resolve("job-" + jobs.size()))) {
      try (InputStream in = Files.newInputStream(folder.resolve("job-" + jobs.size()))) {
        jobs.add(read(in));
      }
    }
    return jobs;
  }
}
