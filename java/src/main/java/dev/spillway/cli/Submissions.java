package dev.spillway.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** The jobs that the program submits from this JVM, and what the command wants of them. */
final class Submissions {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A cluster that is slow to answer must not hold up a program that has left its job running. */
  private static final long STATUS_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Some releases of Hadoop give a shutdown hook only 10 s. */
  private static final long COUNTERS_NANOS = TimeUnit.SECONDS.toNanos(8);

  final Dags dags;

  private final Sides sides;
  private final List<Long> spillSizes;
  private final Consumer<JobRecord> listener;
  private final List<JobWatcher> watchers = new CopyOnWriteArrayList<>();
  private int prepared;

  /**
   * @param spillSizes for each job in turn, the bytes at which stock is to spill, if any
   * @param listener gets a job's record whenever it changes
   */
  Submissions(Sides sides, List<Long> spillSizes, Consumer<JobRecord> listener) {
    this.sides = sides;
    this.spillSizes = spillSizes;
    this.listener = listener;
    dags = new Dags(sides);
  }

  synchronized void prepare(Submission submission) {
    submission.switchTo(sides);
    if (prepared < spillSizes.size()) {
      submission.spillAt(spillSizes.get(prepared));
    }
    prepared++;
  }

  synchronized void watch(
      ClientProtocol client, JobID id, JobConf job, JobRecord record, Runnable afterwards) {
    record.set(JobRecord.Field.NUMBER, watchers.size());
    JobWatcher watcher = new JobWatcher(id, job, record);
    watchers.add(watcher);
    watcher.start(client, job, listener, afterwards);
  }

  /** The program has learnt that this job is over, so its counters are worth waiting for. */
  void markComplete(JobID id) {
    watchers.stream().filter(watcher -> watcher.id.equals(id)).forEach(JobWatcher::markComplete);
  }

  /** Waits for the jobs that go on after this JVM ends, unless it is told to give up. */
  void awaitClusterJobs(BooleanSupplier givesUp) throws InterruptedException {
    for (JobWatcher watcher : watchers) {
      boolean isOver = watcher.isLocal;
      while (!isOver) {
        isOver = givesUp.getAsBoolean() || watcher.await(POLL_NANOS);
      }
    }
  }

  /**
   * Returns each job and then each DAG as it stands, without waiting for one that is still running.
   */
  List<JobRecord> lastLook() {
    long start = System.nanoTime();
    watchers.forEach(JobWatcher::takeLastLook);
    try {
      for (JobWatcher watcher : watchers) {
        if (!watcher.await(start + STATUS_NANOS - System.nanoTime()) && watcher.isKnownComplete()) {
          watcher.await(start + COUNTERS_NANOS - System.nanoTime());
        }
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    List<JobRecord> jobs = new ArrayList<>();
    watchers.forEach(watcher -> jobs.add(watcher.record));
    for (JobRecord dag : dags.collect()) {
      dag.set(JobRecord.Field.NUMBER, jobs.size());
      jobs.add(dag);
      listener.accept(dag);
    }
    return jobs;
  }
}
