package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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

/** Follows one job to its end, on a thread that does not keep the program's JVM alive. */
final class JobWatcher {
  private static final long POLL_MILLIS = 200;

  final JobID id;
  final JobRecord record;
  final boolean isLocal;

  private final CountDownLatch done = new CountDownLatch(1);
  private final CountDownLatch lastLook = new CountDownLatch(1);
  private final long start = System.nanoTime();
  private volatile boolean isKnownComplete;

  JobWatcher(JobID id, JobConf job, JobRecord record) {
    this.id = id;
    this.record = record;
    isLocal = PlugIns.runsLocally(job);
    record.set(Note.ID, id.toString());
    record.set(Note.JARS, job.get(Submission.LIBJARS, ""));
    record.set(Field.MAPS, job.getInt(MRJobConfig.NUM_MAPS, 0));
    record.set(Field.REDUCES, job.getNumReduceTasks());
    record.set(Field.MAP_ONLY, job.getNumReduceTasks() == 0 ? 1 : 0);
    noteSettings(job);
  }

  private void noteSettings(JobConf job) {
    record.noteKeySettings(job);
    String grouping = job.get(MRJobConfig.GROUP_COMPARATOR_CLASS, "");
    // Pig gives every group and join a grouping comparator, also without a secondary key.
    boolean isPlain = grouping.isEmpty() || grouping.contains("JobControlCompiler$PigGrouping");
    record.set(Field.SORTS_WITHIN_GROUPS, isPlain ? 0 : 1);
  }

  /** Gives the listener the record after each change, and runs {@code afterwards} at the end. */
  void start(
      ClientProtocol client, JobConf job, Consumer<JobRecord> listener, Runnable afterwards) {
    listener.accept(record);
    Runnable work =
        () -> {
          try {
            follow(client, job, listener);
          } catch (IOException | InterruptedException | RuntimeException lost) {
            record.set(Note.LOST, lost.toString());
            listener.accept(record);
          } finally {
            done.countDown();
            afterwards.run();
          }
        };
    Thread thread = new Thread(work, "spillway-watcher");
    thread.setDaemon(true);
    thread.start();
  }

  private void follow(ClientProtocol client, JobConf job, Consumer<JobRecord> listener)
      throws IOException, InterruptedException {
    JobStatus status;
    do {
      boolean isLast = lastLook.await(POLL_MILLIS, TimeUnit.MILLISECONDS);
      status = client.getJobStatus(id);
      note(status);
      listener.accept(record);
      if (isLast && !status.isJobComplete()) {
        return;
      }
    } while (!status.isJobComplete());
    markComplete();
    note(client.getJobCounters(id));
    if (record.get(Field.FALLBACK_TASKS) + record.get(Field.FALLBACK_REDUCES) > 0) {
      record.set(Note.PROBLEM, new Diagnosis(job).problem().orElse(""));
    }
    record.set(Field.SUCCEEDED, status.getState() == JobStatus.State.SUCCEEDED ? 1 : 0);
    record.set(Field.ENDED, 1);
    listener.accept(record);
  }

  void markComplete() {
    isKnownComplete = true;
  }

  boolean isKnownComplete() {
    return isKnownComplete;
  }

  /** Has the thread ask once more, at once, and then stop. */
  void takeLastLook() {
    lastLook.countDown();
  }

  /** Returns whether the thread has stopped. */
  boolean await(long nanos) throws InterruptedException {
    return done.await(nanos, TimeUnit.NANOSECONDS);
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
    for (Field held : EnumSet.range(Field.VCORES_MILLIS_MAPS, Field.MB_MILLIS_REDUCES)) {
      wanted.put(JobCounter.class.getName() + "/" + held, held);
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
