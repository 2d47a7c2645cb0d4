package dev.spillway.jobs;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.FullHeap;
import dev.spillway.rig.Jars;
import dev.spillway.rig.ProcessStatus;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.stream.Stream;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.examples.terasort.TeraChecksum;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.util.Shell;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real task JVMs and the real shuffle, with YARN's check of physical memory on. */
@Timeout(400)
class ClusterTest {
  private static EmbeddedCluster cluster;

  @BeforeAll
  @Timeout(300)
  static void start() throws IOException {
    cluster = new EmbeddedCluster();
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  private static Jobs.Setup oneReducer(Jobs.Setup setup) {
    return job -> {
      setup.apply(job);
      job.setNumReduceTasks(1);
    };
  }

  @Test
  void combinerSnappyAndEncryptionThroughLibjars() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.quickConf());
    conf.setMapOutputCompressorClass(SnappyCodec.class);
    conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    Job job = Jobs.check(conf, Jobs::wordCount, 0);
    Counters counters = job.getCounters();
    assertTrue(
        counters.findCounter(TaskCounter.COMBINE_INPUT_RECORDS).getValue()
            > counters.findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue(),
        "there were enough spills to combine at merge");
  }

  @Test
  @Tag("slow")
  void secondarySortFromTheJobJarsLib(@TempDir Path folder) throws Exception {
    JobConf conf = Jobs.withSpillway(cluster.quickConf());
    String spillway = new String(Files.readAllBytes(Jars.spillway()), ISO_8859_1);
    conf.setJar(
        Jars.write(
                folder.resolve("job.jar"), Collections.singletonMap("lib/spillway.jar", spillway))
            .toString());
    Jobs.check(conf, oneReducer(Jobs::secondarySort), 0);
  }

  @Test
  @Tag("slow")
  void uberJobWithTheSitesDefault(@TempDir Path folder) throws Exception {
    JobConf conf = cluster.quickConf();
    conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, true);
    conf.addResource(
        SiteFiles.write(folder, Jobs.withSpillway(new JobConf(false)))
            .resolve("mapred-site.xml")
            .toUri()
            .toURL());
    conf.setStrings(
        MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
        Jars.classPathWithoutSpillway(),
        Jars.spillway().toString());
    assertTrue(Jobs.check(conf, oneReducer(Jobs::wordCount), 0).isUber());
  }

  @Test
  @Tag("slow")
  void aFallbackShowsInTheTasksStatus() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.quickConf());
    conf.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx400m -Dos.arch=riscv64");
    Job job = Jobs.run(conf, oneReducer(Jobs::wordCount));
    assertEquals(Jobs.MAPS, Jobs.counter(job, "FALLBACK_TASKS"));
    Jobs.assertStocksOutput(job, oneReducer(Jobs::wordCount));
    assertContains(statusOfAMap(job), "Spillway falls back", "no native library");
  }

  @Test
  void aHeapThatLeavesNoRoomLendsTheBuffer() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.quickConf());
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, 1024);
    conf.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx900m");
    Jobs.check(
        conf,
        oneReducer(
            job -> {
              Jobs.wordCount(job);
              job.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 100);
            }),
        0);
  }

  /** As the history server's page of the attempt shows it. */
  private static String statusOfAMap(Job job) throws Exception {
    RemoteIterator<LocatedFileStatus> files =
        cluster.fileSystem().listFiles(new org.apache.hadoop.fs.Path("/"), true);
    LocatedFileStatus file = files.next();
    while (!file.getPath().getName().matches(job.getJobID() + "-.*\\.jhist")) {
      file = files.next();
    }
    JobInfo history = new JobHistoryParser(cluster.fileSystem(), file.getPath()).parse();
    return history.getAllTasks().values().stream()
        .filter(task -> task.getTaskType() == TaskType.MAP)
        .findFirst()
        .get()
        .getAllTaskAttempts()
        .values()
        .iterator()
        .next()
        .getState();
  }

  /** Touches all of its heap, then collects more than any buffer that was asked for. */
  public static final class Greedy extends Mapper<Object, Text, LongWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      ArrayDeque<byte[]> ballast = FullHeap.fillHeap();
      BytesWritable value = new BytesWritable(new byte[1000]);
      for (long record = 0; record < 450_000; record++) {
        context.write(new LongWritable(record * 7919 % 450_000), value);
      }
      // Gives YARN's monitor time to look.
      Thread.sleep(2000);
      context.getCounter("Test", "BALLAST_MB").increment(ballast.size() / 16);
      context.getCounter("Test", "PEAK_MB").increment(ProcessStatus.get("VmHWM") >> 10);
    }
  }

  /** Touches all of its heap, then reads its input. */
  public static final class GreedyReducer
      extends Reducer<LongWritable, BytesWritable, LongWritable, BytesWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      ArrayDeque<byte[]> ballast = FullHeap.fillHeap();
      super.run(context);
      // Gives YARN's monitor time to look.
      Thread.sleep(1000);
      context.getCounter("Test", "REDUCE_BALLAST_MB").increment(ballast.size() / 16);
      context.getCounter("Test", "REDUCE_PEAK_MB").increment(ProcessStatus.get("VmHWM") >> 10);
    }
  }

  @Test
  @Tag("slow")
  void aMapperAndAReducerThatFillTheirHeapsAreNotKilled() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.clientConf());
    conf.setMaxMapAttempts(1);
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, 1024);
    // The garbage collector with the largest tables beside the heap.
    conf.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx820m -XX:+UseG1GC");
    conf.setMaxReduceAttempts(1);
    conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 1024);
    conf.set(MRJobConfig.REDUCE_JAVA_OPTS, "-Xmx820m -XX:+UseG1GC");
    conf.setMapOutputCompressorClass(Lz4Codec.class);
    Job job =
        Jobs.run(
            conf,
            greedy -> {
              greedy.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 400);
              FileInputFormat.setInputPaths(
                  greedy, FileInputFormat.getInputPaths(greedy)[0] + "/0");
              greedy.setNumReduceTasks(1);
              greedy.setMapperClass(Greedy.class);
              greedy.setReducerClass(GreedyReducer.class);
              greedy.setMapOutputValueClass(BytesWritable.class);
              greedy.setOutputFormatClass(NullOutputFormat.class);
            });
    long peakMb = job.getCounters().findCounter("Test", "PEAK_MB").getValue();
    System.out.println("The map's JVM peaked at " + peakMb + " MB");
    assertEquals(1, Jobs.counter(job, "NATIVE_TASKS"));
    assertEquals(1, Jobs.counter(job, "NATIVE_REDUCES"));
    assertTrue(job.getCounters().findCounter("Test", "REDUCE_BALLAST_MB").getValue() > 650);
    assertTrue(job.getCounters().findCounter("Test", "REDUCE_PEAK_MB").getValue() < 1024);
    // As under stock, the heap is short of the buffer's 400 MB.
    assertTrue(
        job.getCounters().findCounter("Test", "BALLAST_MB").getValue() > 650 - 400
            && peakMb < 1024);
    assertEquals(
        450_000, job.getCounters().findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue());
  }

  /** Kills the JVM of a first attempt in the middle of a spill. */
  public static final class Doomed extends WordCount.IntSumReducer {
    private static int partitionsCombined;

    @Override
    protected void setup(Context context) throws IOException {
      if (context.getTaskAttemptID().toString().endsWith("_m_000000_0")
          && ++partitionsCombined == 2) {
        Shell.execCommand("sh", "-c", "kill -9 $PPID");
      }
    }
  }

  @Test
  @Tag("slow")
  void anAttemptKilledDuringASpillIsRetried() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.quickConf());
    conf.setMaxMapAttempts(2);
    Jobs.Setup wordCount = oneReducer(Jobs::wordCount);
    Job job = Jobs.prepare(conf, wordCount);
    job.setCombinerClass(Doomed.class);
    Jobs.finish(job);
    assertEquals(1, job.getCounters().findCounter(JobCounter.NUM_FAILED_MAPS).getValue());
    assertEquals(Jobs.MAPS, Jobs.counter(job, "NATIVE_TASKS"));
    Jobs.assertStocksOutput(job, wordCount);
  }

  private static void runTool(JobConf conf, Tool tool, String... arguments) throws Exception {
    assertEquals(0, ToolRunner.run(new JobConf(conf), tool, arguments));
  }

  @Test
  @Tag("slow")
  void teraSortPassesTeraValidateAlsoWithSnappyAndEncryption() throws Exception {
    runTool(cluster.quickConf(), new TeraGen(), "300000", "/tera");
    for (boolean isCoded : new boolean[] {false, true}) {
      JobConf conf = Jobs.withLibjars(cluster.quickConf());
      conf.setBoolean("spillway.fallback", false);
      conf.setNumReduceTasks(2);
      conf.setMapOutputCompressorClass(SnappyCodec.class);
      conf.setCompressMapOutput(isCoded);
      conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, isCoded);
      runTool(conf, new TeraSort(), "/tera", "/sorted-" + isCoded);
      // TeraValidate needs no cluster.
      JobConf local = Jobs.local("fs.defaultFS", conf.get("fs.defaultFS"));
      runTool(local, new TeraValidate(), "/sorted-" + isCoded, "/report-" + isCoded);
      runTool(local, new TeraChecksum(), "/tera", "/checksum-" + isCoded);
      assertEquals("checksum\t" + read("/checksum-" + isCoded), read("/report-" + isCoded));
    }
    for (JobStatus status : new Cluster(cluster.clientConf()).getAllJobStatuses()) {
      if (status.getJobName().equals("TeraSort")) {
        Job sort = new Cluster(cluster.clientConf()).getJob(status.getJobID());
        assertEquals(2, Jobs.counter(sort, "NATIVE_TASKS"));
        assertEquals(2, Jobs.counter(sort, "NATIVE_REDUCES"));
      }
    }
  }

  private static String read(String folder) throws IOException {
    return DFSTestUtil.readFile(
        cluster.fileSystem(), new org.apache.hadoop.fs.Path(folder, "part-r-00000"));
  }

  /** The second map ends only once the file {@code /go} exists. */
  public static final class Waiting extends WordCount.TokenizerMapper {
    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      FileSystem files = FileSystem.get(context.getConfiguration());
      while (context.getTaskAttemptID().getTaskID().getId() == 1
          && !files.exists(new org.apache.hadoop.fs.Path("/go"))) {
        Thread.sleep(100);
      }
    }
  }

  @Test
  @Tag("slow")
  void aMapIsKilledAndRunAgainDuringTheShuffle() throws Exception {
    JobConf conf = Jobs.withLibjars(cluster.quickConf());
    conf.setFloat(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, 0);
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, 512);
    conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 512);
    Jobs.Setup wordCount = oneReducer(Jobs::wordCount);
    Job job = Jobs.prepare(conf, wordCount);
    job.setMapperClass(Waiting.class);
    job.submit();
    // The reducer has progress once it has fetched the first map.
    while (job.reduceProgress() == 0) {
      Thread.sleep(200);
    }
    job.killTask(new TaskAttemptID(new TaskID(job.getJobID(), TaskType.MAP, 0), 0));
    while (Stream.of(job.getTaskCompletionEvents(0, 10))
        .noneMatch(event -> event.getTaskAttemptId().getId() == 1)) {
      Thread.sleep(200);
    }
    cluster.fileSystem().createNewFile(new org.apache.hadoop.fs.Path("/go"));
    Jobs.finish(job);
    assertEquals(1, Jobs.counter(job, "NATIVE_REDUCES"));
    assertEquals(
        Jobs.MAPS, job.getCounters().findCounter(TaskCounter.MERGED_MAP_OUTPUTS).getValue());
    Jobs.assertStocksOutput(job, wordCount);
  }
}
