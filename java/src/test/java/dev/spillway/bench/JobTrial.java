package dev.spillway.bench;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ReduceTaskRig;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** One job on the local runner, in a JVM of its own. Prints two lines for {@link Bench}. */
public final class JobTrial {
  static final String COLLECTOR = "collector";
  static final String OUTPUT = "output ";

  private JobTrial() {}

  /** Takes the workload, the contender, the input folder, nothing, and the bytes to prime. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("job");
    JobConf conf = new JobConf();
    conf.set("hadoop.tmp.dir", folder.toString());
    conf.set("mapreduce.jobtracker.staging.root.dir", folder.resolve("staging").toString());
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 20);
    conf.setLong(FileInputFormat.SPLIT_MINSIZE, Long.MAX_VALUE);
    boolean hasCollector = !arguments[1].equals(Bench.STOCK);
    boolean hasMerge = arguments[1].equals(Bench.SPILLWAY);
    conf.set(
        MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR,
        hasCollector ? MapTaskRig.SPILLWAY : MapTaskRig.STOCK);
    conf.set(
        MRConfig.SHUFFLE_CONSUMER_PLUGIN, hasMerge ? ReduceTaskRig.SPILLWAY : ReduceTaskRig.STOCK);
    Job job = Job.getInstance(conf);
    job.setOutputKeyClass(Text.class);
    JobWorkload.named(arguments[0]).describe(job);
    FileInputFormat.setInputPaths(job, arguments[2]);
    FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(folder + "/out"));

    Stopwatch watch = new Stopwatch(folder, Long.parseLong(arguments[4]));
    assertTrue(job.waitForCompletion(false), "the job failed; hadoop.log has the cause");
    String figures = watch.stop();
    Function<String, Long> counter =
        name -> assertDoesNotThrow(job::getCounters).findCounter("Spillway", name).getValue();
    assertEquals(hasCollector ? JobWorkload.MAPS : 0, counter.apply("NATIVE_TASKS"));
    assertEquals(hasMerge ? 1 : 0, counter.apply("NATIVE_REDUCES"));
    try (InputStream in = Files.newInputStream(folder.resolve("out/part-r-00000"))) {
      System.out.println(OUTPUT + MD5Hash.digest(in));
    }
    System.out.println(Trial.MEASURED + figures + " " + counter.apply("JAVA_ORDER_TASKS"));
    FileUtil.fullyDelete(folder.toFile());
    // Stock leaves threads behind.
    System.exit(0);
  }
}
