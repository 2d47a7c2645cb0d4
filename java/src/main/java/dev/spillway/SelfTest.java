package dev.spillway;

import dev.spillway.internal.plan.MemoryPlan;
import dev.spillway.internal.plan.ShufflePlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** Takes some records through the native collector, and then through the native merge. */
final class SelfTest {
  private static final int RECORDS = 100_000;

  /** Shares no factor with the number of records, so its multiples visit every key once. */
  private static final int STRIDE = 7919;

  private SelfTest() {}

  /** Returns the number of records. */
  static int run() throws IOException {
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
      MemoryPlan memory = new MemoryPlan(plan.settings, false);
      write(new NativeCollector<>(plan, memory, new TaskContext(files)));
      check(job, files);
      return RECORDS;
    } finally {
      FileUtil.fullyDelete(folder);
    }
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
    TaskHost host = new TaskHost(plan, new TaskContext(files));
    long shuffle = Native.openShuffle(NativeConfig.ofReducer(plan), new ShufflePlan(job), host);
    int matching = 0;
    try (InputStream in = new FileInputStream(output)) {
      SegmentInput input = new SegmentInput(in, segment.partLength, null, job);
      long number = Native.reserve(shuffle, segment.rawLength);
      Native.fetch(shuffle, number, 0, segment.partLength, segment.rawLength, input, input.array);
      Native.commit(shuffle, number);
      MergedRecords records =
          new MergedRecords(shuffle, job, host);
      while (records.next() && records.getKey().readInt() == matching) {
        matching++;
      }
      records.close();
    } finally {
      Native.closeShuffle(shuffle);
    }
    if (matching != RECORDS) {
      throw new IOException("the self-test's output is wrong from record " + matching + " on");
    }
  }
}
