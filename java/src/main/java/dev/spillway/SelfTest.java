package dev.spillway;

import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Takes some records through the native collector, and reads them back as a reducer would. */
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
      write(new NativeCollector<>(new TaskPlan(job), 1, new HeapLoan(), new TaskContext(files)));
      check(
          new IFile.Reader<>(
              job, FileSystem.getLocal(job).getRaw(), files.getOutputFile(), null, null));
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

  private static void check(IFile.Reader<?, ?> output) throws IOException {
    DataInputBuffer field = new DataInputBuffer();
    int matching = 0;
    try {
      while (output.nextRawKey(field) && field.readInt() == matching) {
        output.nextRawValue(field);
        matching++;
      }
    } finally {
      output.close();
    }
    if (matching != RECORDS) {
      throw new IOException("the self-test's output is wrong from record " + matching + " on");
    }
  }
}
