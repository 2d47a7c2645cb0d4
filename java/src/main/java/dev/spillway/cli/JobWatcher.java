package dev.spillway.cli;

import dev.spillway.Diagnosis;
import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Follows one job to its end, and keeps the child JVM alive until then. */
final class JobWatcher implements Runnable {
  private static final long POLL_MILLIS = 200;
  private static int jobs;

  private final ClientProtocol client;
  private final JobID id;
  private final JobConf job;
  private final Path exchange;
  private final int number;
  private final JobRecord record = new JobRecord();
  private final long start = System.nanoTime();

  private JobWatcher(ClientProtocol client, JobID id, JobConf job, Path exchange, int number) {
    this.job = job;
    this.client = client;
    this.id = id;
    this.exchange = exchange;
    this.number = number;
  }

  static synchronized void watch(ClientProtocol client, JobID id, Configuration job, Path exchange)
      throws IOException {
    JobWatcher watcher = new JobWatcher(client, id, new JobConf(job), exchange, jobs++);
    watcher.record.set(Note.ID, id.toString());
    watcher.record.set(Note.JARS, job.get(Interceptor.LIBJARS, ""));
    watcher.record.set(
        Note.FINAL_SETTING,
        Sides.valueOf(System.getProperty(Interceptor.SIDES)).overriddenBy(new JobConf()));
    watcher.record.set(Field.MAPS, job.getInt(MRJobConfig.NUM_MAPS, 0));
    watcher.record.set(Field.REDUCES, job.getInt(MRJobConfig.NUM_REDUCES, 1));
    watcher.record.set(Field.MAP_ONLY, job.getInt(MRJobConfig.NUM_REDUCES, 1) == 0 ? 1 : 0);
    watcher.noteSettings();
    watcher.record.write(exchange, watcher.number);
    Thread thread = new Thread(watcher, "spillway-watcher");
    thread.setDaemon(false);
    thread.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitEnd(thread)));
  }

  private void noteSettings() {
    record.set(Note.LAYOUT, Settings.text(job, Settings.KEY_LAYOUT));
    record.set(Note.SEPARATOR, job.get(RecordFile.SEPARATOR, ""));
    record.set(Note.OWN_SHUFFLE, Sides.ownShuffleOf(job));
    record.set(
        Field.INFERS, Settings.constant(job, Settings.KEY_INFER, "TRUE").equals("TRUE") ? 1 : 0);
    String grouping = job.get(MRJobConfig.GROUP_COMPARATOR_CLASS, "");
    // Pig gives every group and join a grouping comparator, also without a secondary key.
    boolean isPlain = grouping.isEmpty() || grouping.contains("JobControlCompiler$PigGrouping");
    record.set(Field.SORTS_WITHIN_GROUPS, isPlain ? 0 : 1);
  }

  private static void awaitEnd(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void run() {
    try {
      JobStatus status;
      do {
        Thread.sleep(POLL_MILLIS);
        status = client.getJobStatus(id);
        note(status);
        record.write(exchange, number);
      } while (!status.isJobComplete());
      note(client.getJobCounters(id));
      if (record.get(Field.FALLBACK_TASKS) + record.get(Field.FALLBACK_REDUCES) > 0) {
        record.set(Note.PROBLEM, new Diagnosis(job).problem().orElse(""));
      }
      record.set(Field.SUCCEEDED, status.getState() == JobStatus.State.SUCCEEDED ? 1 : 0);
      record.write(exchange, number);
    } catch (IOException | InterruptedException lost) {
      throw new IllegalStateException("cannot follow " + id, lost);
    }
  }

  private void note(JobStatus status) {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    record.set(Field.JOB_MILLIS, millis);
    // The local runner has no counters for its tasks' time, so each phase stands in for its own.
    if (record.get(Field.MAP_PERCENT) < 100) {
      record.set(Field.MAP_MILLIS, millis);
    }
    record.set(Field.REDUCE_MILLIS, millis - record.get(Field.MAP_MILLIS));
    record.set(Field.MAP_PERCENT, (long) (100 * status.getMapProgress()));
    record.set(Field.REDUCE_PERCENT, (long) (100 * status.getReduceProgress()));
  }

  /** Looks through them, since asking for a counter adds it, and the job may be at its limit. */
  private void note(Counters counters) {
    Map<String, Field> wanted = new HashMap<>();
    wanted.put(JobCounter.class.getName() + "/" + JobCounter.MILLIS_MAPS, Field.MAP_MILLIS);
    wanted.put(JobCounter.class.getName() + "/" + JobCounter.MILLIS_REDUCES, Field.REDUCE_MILLIS);
    wanted.put(TaskCounter.class.getName() + "/" + TaskCounter.CPU_MILLISECONDS, Field.CPU_MILLIS);
    wanted.put(
        TaskCounter.class.getName() + "/" + TaskCounter.SPILLED_RECORDS, Field.SPILLED_RECORDS);
    wanted.put(
        TaskCounter.class.getName() + "/" + TaskCounter.REDUCE_SHUFFLE_BYTES, Field.SHUFFLE_BYTES);
    for (Field output : EnumSet.of(Field.MAP_OUTPUT_BYTES, Field.MAP_OUTPUT_RECORDS)) {
      wanted.put(TaskCounter.class.getName() + "/" + output, output);
    }
    for (Field own : EnumSet.range(Field.NATIVE_TASKS, Field.JAVA_ORDER_TASKS)) {
      wanted.put("Spillway/" + own, own);
    }
    // A cluster without a history server forgets a finished job's counters.
    for (CounterGroup group : counters == null ? new Counters() : counters) {
      for (Counter counter : group) {
        Field field = wanted.get(group.getName() + "/" + counter.getName());
        if (field != null) {
          record.set(field, counter.getValue());
        }
      }
    }
  }
}
