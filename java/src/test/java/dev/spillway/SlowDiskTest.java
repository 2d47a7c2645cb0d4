package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A disk that frees blocks slowly, which {@code tests/faults/preload.c} stands in for. */
class SlowDiskTest {
  public static void main(String[] arguments) throws Exception {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "1");
    job.setMapOutputValueClass(Text.class);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      MapOutputCollector<Object, Object> collector = rig.open(MapTaskRig.SPILLWAY);
      Text value = new Text(new byte[1000]);
      for (int record = 0; record < 40_000; record++) {
        collector.collect(new Text("" + record * 7919 % 40_000), value, 0);
      }
      try (Stream<Path> files = Files.walk(rig.folder)) {
        for (Path file : files.toArray(Path[]::new)) {
          try (FileChannel channel = FileChannel.open(file)) {
            channel.force(true);
          }
        }
      }
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      long before = threads.getTotalStartedThreadCount();
      collector.flush();
      long started = threads.getTotalStartedThreadCount() - before;
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("spillway")) {
          thread.join();
        }
      }
      System.out.printf(
          "native %d, started %b, left %b%n",
          rig.spillwayCounter("NATIVE_TASKS"),
          started > 0,
          Files.readAllLines(Paths.get("/proc/self/maps"))
              .toString()
              .contains(rig.folder.toString()));
    }
  }

  @Test
  @Timeout(120)
  void aThreadFreesTheSpillsAfterTheFlushAndEnds(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.preloadFaults("FAULTS_NONE", 1);
    assertContains(jvm.run(SlowDiskTest.class.getName()), "native 1, started true, left false");
  }
}
