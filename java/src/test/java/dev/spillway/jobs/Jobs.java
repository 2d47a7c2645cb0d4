package dev.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Jars;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ReduceTaskRig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Arrays;
import java.util.Random;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.SecondarySort;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** Whole jobs on seeded input, held to the same job on stock. */
final class Jobs {
  static final int MAPS = 2;

  interface Setup {
    void apply(Job job) throws IOException;
  }

  private Jobs() {}

  static JobConf local(String... settings) {
    JobConf conf = new JobConf();
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
    for (int at = 0; at < settings.length; at += 2) {
      conf.set(settings[at], settings[at + 1]);
    }
    return conf;
  }

  static JobConf withSpillway(JobConf conf) {
    conf.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapTaskRig.SPILLWAY);
    conf.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ReduceTaskRig.SPILLWAY);
    return conf;
  }

  static JobConf withLibjars(JobConf conf) throws IOException {
    new GenericOptionsParser(conf, new String[] {"-libjars", Jars.spillway().toString()});
    return withSpillway(conf);
  }

  /** A fresh folder on the default file system, with lines of two numbers in its {@code in}. */
  static Path newFolder(Configuration conf) throws IOException {
    FileSystem files = FileSystem.get(conf);
    Path folder = files.makeQualified(new Path("job-" + UUID.randomUUID()));
    Random random = new Random(3);
    for (int map = 0; map < MAPS; map++) {
      try (Writer out =
          new OutputStreamWriter(files.create(new Path(folder, "in/" + map)), UTF_8)) {
        for (int line = 0; line < 50_000; line++) {
          out.write(
              (random.nextInt(2000) - 1000)
                  + "\t"
                  + (random.nextInt(2_000_000) - 1_000_000)
                  + "\n");
        }
      }
    }
    return folder;
  }

  static void wordCount(Job job) {
    job.setMapperClass(WordCount.TokenizerMapper.class);
    job.setCombinerClass(WordCount.IntSumReducer.class);
    job.setReducerClass(WordCount.IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  static void secondarySort(Job job) {
    job.setMapperClass(SecondarySort.MapClass.class);
    job.setReducerClass(SecondarySort.Reduce.class);
    job.setPartitionerClass(SecondarySort.FirstPartitioner.class);
    job.setGroupingComparatorClass(SecondarySort.FirstGroupingComparator.class);
    job.setMapOutputKeyClass(SecondarySort.IntPair.class);
    job.setMapOutputValueClass(IntWritable.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** With a buffer of 1 MB, so that each map spills several times. */
  static Job prepare(JobConf conf, Setup setup) throws IOException {
    Job job = Job.getInstance(conf);
    Path folder = newFolder(conf);
    job.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setNumReduceTasks(2);
    FileInputFormat.addInputPath(job, new Path(folder, "in"));
    FileOutputFormat.setOutputPath(job, new Path(folder, "out"));
    setup.apply(job);
    return job;
  }

  static Job run(JobConf conf, Setup setup) throws Exception {
    Job job = prepare(conf, setup);
    finish(job);
    return job;
  }

  static void finish(Job job) throws Exception {
    if (!job.waitForCompletion(false)) {
      StringBuilder causes = new StringBuilder(job.getStatus().getFailureInfo());
      for (TaskType type : Arrays.asList(TaskType.MAP, TaskType.REDUCE)) {
        for (org.apache.hadoop.mapreduce.TaskReport task : job.getTaskReports(type)) {
          causes.append(Arrays.toString(task.getDiagnostics()));
        }
      }
      throw new AssertionError("the job failed: " + causes);
    }
  }

  static long counter(Job job, String name) throws IOException {
    return job.getCounters().findCounter("Spillway", name).getValue();
  }

  /** Asserts that every task ran natively, and that the output is stock's. */
  static Job check(JobConf conf, Setup setup, int javaOrderTasks) throws Exception {
    Job job = run(conf, setup);
    assertEquals(MAPS, counter(job, "NATIVE_TASKS"));
    assertEquals(job.getNumReduceTasks(), counter(job, "NATIVE_REDUCES"));
    assertEquals(javaOrderTasks, counter(job, "JAVA_ORDER_TASKS"));
    assertStocksOutput(job, setup);
    return job;
  }

  static void assertStocksOutput(Job job, Setup setup) throws Exception {
    assertArrayEquals(output(run(local(), setup)), output(job));
  }

  private static byte[] output(Job job) throws IOException {
    return output(job.getConfiguration(), FileOutputFormat.getOutputPath(job));
  }

  static byte[] output(Configuration conf, Path folder) throws IOException {
    FileSystem files = folder.getFileSystem(conf);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (FileStatus part : files.globStatus(new Path(folder, "part-*"))) {
      IOUtils.copyBytes(files.open(part.getPath()), bytes, 1 << 16, true);
    }
    assertTrue(bytes.size() > 10_000);
    return bytes.toByteArray();
  }
}
