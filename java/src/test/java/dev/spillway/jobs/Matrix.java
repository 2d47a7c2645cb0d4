package dev.spillway.jobs;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Feed;
import dev.spillway.rig.FullHeap;
import dev.spillway.rig.Jars;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.OneTask;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ProcessStatus;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.ShuffleServer;
import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.VersionInfo;

/** What {@code scripts/test --matrix} runs on each pair of Hadoop and Java. */
public final class Matrix {
  private Matrix() {}

  public static void main(String[] none) {
    try {
      runLocally();
      spillAsAnotherUser();
      runOnCluster();
      fillTheHeap();
      if (VersionInfo.getVersion().startsWith("2.")) {
        runWithinHadoop2sAddressSpace();
      }
    } catch (Exception | Error failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.out.println(
        "Hadoop "
            + VersionInfo.getVersion()
            + " on Java "
            + System.getProperty("java.version")
            + ": passed");
    System.exit(0);
  }

  private static void runLocally() throws Exception {
    JobConf conf = Jobs.withSpillway(Jobs.local("spillway.key.layout", "fixed(8)"));
    conf.setMapOutputCompressorClass(BZip2Codec.class);
    Jobs.check(conf, Jobs::secondarySort, 0);
    for (Function<Random, Object> keys :
        Arrays.<Function<Random, Object>>asList(
            random -> new FloatWritable((float) Awkward.real(random)),
            random -> new DoubleWritable(Awkward.real(random)),
            random -> new VLongWritable(Awkward.number(random)),
            random -> new BytesWritable(Awkward.bytes(random)))) {
      JobConf job = Outcome.job(keys.apply(new Random(0)).getClass(), 2);
      Agreement.withStock(job, Feed.of(30_000, 2, keys));
      job.setCombinerClass(OldApiSum.class);
      Agreement.withStock(job, Feed.of(30_000, 2, keys));
      try (MapOutputs maps = new MapOutputs(job).add(2, 3000, keys).repeatUpTo(30);
          ReduceTaskRig rig =
              new ReduceTaskRig(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "1000000")) {
        rig.server = new ShuffleServer(maps, 2);
        Agreement.withStocksMerge(rig, maps);
      }
    }

    ChildJvm jvm = ChildJvm.shortLived(Files.createTempDirectory("child"));
    assertContains(
        jvm.run(RunJar.class.getName(), Jars.spillway().toString(), "doctor"),
        "the job can run natively");
    if (Double.parseDouble(System.getProperty("java.specification.version")) >= 24) {
      jvm.options.add("--illegal-native-access=deny");
      assertContains(
          jvm.run(OneTask.class.getName()), "fallback 1", "--enable-native-access=ALL-UNNAMED");
      jvm.options.add("--enable-native-access=ALL-UNNAMED");
      assertContains(jvm.run(OneTask.class.getName()), "native 1");
    }
  }

  private static void spillAsAnotherUser() throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser("another");
    JobConf job =
        Comparators.Hooked.job(
            () -> assertEquals(user, assertDoesNotThrow(UserGroupInformation::getCurrentUser)));
    Feed feed = Feed.of(40_000, 2, random -> new Text("" + random.nextLong()));
    user.doAs((PrivilegedExceptionAction<Outcome>) () -> Outcome.ofSpillway(job, feed));
  }

  private static void runOnCluster() throws Exception {
    try (EmbeddedCluster cluster = new EmbeddedCluster()) {
      JobConf conf = Jobs.withLibjars(cluster.quickConf());
      conf.setMapOutputCompressorClass(DefaultCodec.class);
      conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
      Jobs.check(conf, Jobs::wordCount, 0);
      Jobs.check(Jobs.withLibjars(cluster.quickConf()), Jobs::secondarySort, 0);
    }
  }

  private static void fillTheHeap() throws Exception {
    for (String collector : Arrays.asList("G1", "Parallel", "Serial")) {
      System.out.println(FullHeap.assertNearStock(820, 100, 100, collector));
    }
  }

  /** Fills its buffer several times with repeated keys, which take two mappings. */
  public static final class Repeating extends Mapper<Object, Text, Text, IntWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Text word = new Text();
      IntWritable one = new IntWritable(1);
      for (int record = 0; record < 14_000_000; record++) {
        word.set("word" + record % 20_000);
        context.write(word, one);
      }
      context.getCounter("Test", "ADDRESS_SPACE_MB").increment(ProcessStatus.get("VmPeak") >> 10);
    }
  }

  /** Its defaults: a heap of 200 MB, and YARN kills a container above 2.1 times its size. */
  private static void runWithinHadoop2sAddressSpace() throws Exception {
    try (EmbeddedCluster cluster = new EmbeddedCluster(true)) {
      JobConf conf = Jobs.withLibjars(cluster.clientConf());
      conf.setMaxMapAttempts(1);
      Job job =
          Jobs.run(
              conf,
              repeating -> {
                Jobs.wordCount(repeating);
                repeating.setMapperClass(Repeating.class);
                repeating.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 100);
              });
      assertEquals(Jobs.MAPS, Jobs.counter(job, "NATIVE_TASKS"));
      System.out.println(
          "A map's address space peaked at "
              + job.getCounters().findCounter("Test", "ADDRESS_SPACE_MB").getValue() / Jobs.MAPS
              + " MB");
      // This shows that the check really runs.
      conf.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx4g");
      assertContains(
          assertThrows(AssertionError.class, () -> Jobs.run(conf, Jobs::wordCount)).getMessage(),
          "virtual memory");
    }
  }
}
