package dev.spillway.cli.survey;

import dev.spillway.rig.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter.WriteMode;

/** {@code scripts/bench --survey}: how many jobs a second the whole command gets through. */
public final class SurveyBench {
  private static final int JOBS_IN_FOLDER = 1000;

  private SurveyBench() {}

  /** Takes the number of jobs. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    int jobs = Integer.parseInt(arguments[0]);
    System.out.println(
        "| Histories | Jobs | KB a job | Seconds | Jobs a second |\n|---|--:|--:|--:|--:|");
    for (WriteMode mode : WriteMode.values()) {
      Path folder = Files.createTempDirectory("survey");
      long bytes = write(folder.resolve("done"), jobs, mode);
      ChildJvm jvm = new ChildJvm(folder);
      jvm.options.add("-Xmx512m");
      long start = System.nanoTime();
      String printed = Surveys.command(jvm, "done");
      double seconds = (System.nanoTime() - start) / 1e9;
      if (!printed.contains("Surveyed " + Words.number(jobs) + " of")
          || printed.contains("without a configuration")) {
        throw new IOException("the survey has not read every job: " + printed);
      }
      System.out.printf(
          Locale.ROOT,
          "| %s | %,d | %d | %.1f | %.0f |%n",
          mode,
          jobs,
          bytes / jobs / 1000,
          seconds,
          jobs / seconds);
    }
  }

  /** Each job has 10 maps, 2 reducers, the usual counters and all of Hadoop's settings. */
  private static long write(Path done, int jobs, WriteMode mode) throws IOException {
    JobConf defaults = new JobConf(new HdfsConfiguration());
    Path conf = null;
    long bytes = 0;
    for (int number = 0; number < jobs; number++) {
      Path folder = done.resolve("" + number / JOBS_IN_FOLDER);
      MadeJob job = new MadeJob(number, "report " + (char) ('a' + number % 26) + " " + number);
      job.mode = mode;
      job.maps = 10;
      job.reducers = 2;
      job.conf = defaults;
      for (TaskCounter counter : TaskCounter.values()) {
        job.counters.findCounter(counter).increment(number);
      }
      for (FileSystemCounter counter : FileSystemCounter.values()) {
        job.counters.findCounter("hdfs", counter).increment(number);
      }
      if (number % JOBS_IN_FOLDER == 0) {
        bytes += Files.size(job.writeTo(folder));
        conf = job.confIn(folder);
      } else {
        bytes += Files.size(job.writeHistoryTo(folder));
        Files.createLink(job.confIn(folder), conf);
      }
      bytes += Files.size(conf);
    }
    return bytes;
  }
}
