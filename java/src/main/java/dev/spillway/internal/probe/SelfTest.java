package dev.spillway.internal.probe;

import dev.spillway.internal.engine.Merger;
import dev.spillway.internal.engine.SegmentInput;
import dev.spillway.internal.mapreduce.NativeCollector;
import dev.spillway.internal.mapreduce.TaskContext;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.internal.record.RecordInput;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;

/** Takes some records through the native collector, and then through the native merge. */
public final class SelfTest {
  private static final int RECORDS = 100_000;

  /** Shares no factor with the number of records, so its multiples visit every key once. */
  private static final int STRIDE = 7919;

  private SelfTest() {}

  /** Returns the number of records. */
  public static int run() throws IOException {
    File folder = Files.createTempDirectory("spillway-doctor").toFile();
    try {
      JobConf job = new JobConf(false);
      job.setMapOutputKeyClass(IntWritable.class);
      job.setMapOutputValueClass(NullWritable.class);
      job.setInt(MRJobConfig.IO_SORT_MB, 1);
      job.set(MRConfig.LOCAL_DIR, folder.getPath());
      MapOutputFile files = new MROutputFiles();
      files.setConf(job);
      TaskPlan plan = new TaskPlan(job, TaskType.MAP);
      write(NativeCollector.of(plan, plan.memory(false), taskOfNoJob(plan, files)));
      check(job, files);
      return RECORDS;
    } finally {
      FileUtil.fullyDelete(folder);
    }
  }

  /** A task that reports to nobody. */
  public static TaskContext taskOfNoJob(TaskPlan plan, MapOutputFile files) {
    return new TaskContext(plan, new TaskAttemptID(), files, Reporter.NULL, new Progress());
  }

  private static void write(NativeCollector<IntWritable, NullWritable> collector)
      throws IOException {
    for (int record = 0; record < RECORDS; record++) {
      collector.collect(new IntWritable(record * STRIDE % RECORDS), NullWritable.get(), 0);
    }
    collector.flush();
  }

  private static void check(JobConf job, MapOutputFile files) throws IOException {
    TaskPlan plan = new TaskPlan(job, TaskType.REDUCE);
    File output = FileSystem.getLocal(job).pathToFile(files.getOutputFile());
    IndexRecord segment = new SpillRecord(files.getOutputIndexFile(), job).getIndex(0);
    Merger merger = new Merger(plan.config, taskOfNoJob(plan, files).javaSide());
    int matching = 0;
    try (InputStream in = new FileInputStream(output)) {
      long number = merger.reserve(segment.rawLength);
      merger.fetch(number, 0, segment.rawLength, new SegmentInput(in, segment.partLength));
      merger.commit(number);
      RecordInput records = merger.merge(false, false).input;
      while (records.next() && records.key().readInt() == matching) {
        matching++;
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the self-test was interrupted");
    } finally {
      merger.close();
    }
    if (matching != RECORDS) {
      throw new IOException("the self-test's output is wrong from record " + matching + " on");
    }
  }
}
