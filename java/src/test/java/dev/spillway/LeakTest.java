package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ProcessStatus;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A thousand tasks in one JVM, of which some fail and some are abandoned. */
class LeakTest {
  private static final int WARM_UP = 100;
  private static final int TASKS = 1000;
  private static final Text LARGE = new Text(new byte[50_000]);

  @Test
  void aThousandTasksLeakNothing(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    // With a heap that is resident from the start, any growth is native.
    jvm.options.addAll(Arrays.asList("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-Xcheck:jni"));
    String printed = jvm.run(LeakTest.class.getName());
    assertContains(printed, "nothing leaked");
    assertFalse(printed.contains("WARNING"), printed);
  }

  public static void main(String[] none) throws Exception {
    List<WeakReference<Object>> tasks = new ArrayList<>();
    runTasks(WARM_UP, tasks);
    long residentKb = ProcessStatus.get("VmRSS");
    long threads = ProcessStatus.get("Threads");
    int descriptors = openFiles().size();
    runTasks(TASKS, tasks);
    // All of the tasks' files have been deleted by now.
    List<String> open = openFiles();
    assertTrue(open.stream().noneMatch(file -> file.endsWith("(deleted)")), "files: " + open);
    assertTrue(
        ProcessStatus.get("VmRSS") < residentKb + 12 * TASKS,
        "resident: " + residentKb + ", " + ProcessStatus.get("VmRSS"));
    // A thread that has been joined takes a moment to leave the process.
    for (int wait = 0; wait < 50 && ProcessStatus.get("Threads") > threads + 1; wait++) {
      Thread.sleep(100);
    }
    assertTrue(ProcessStatus.get("Threads") <= threads + 1, "threads");
    // The JVM's own threads open a file for a moment now and then.
    for (int wait = 0; wait < 5 && open.size() > descriptors; wait++) {
      Thread.sleep(100);
      open = openFiles();
    }
    assertTrue(open.size() <= descriptors, "descriptors: " + open);
    System.gc();
    assertTrue(tasks.stream().filter(task -> task.get() != null).count() <= 1, "reachable tasks");
    System.out.println("nothing leaked");
  }

  private static List<String> openFiles() {
    List<String> files = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        files.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException closedSince) {
        continue;
      }
    }
    return files;
  }

  private static void runTasks(int count, List<WeakReference<Object>> tasks) throws Exception {
    Feed feed =
        Feed.of(300, 2, Awkward::word).then(Feed.ofKeys(Collections.nCopies(25, LARGE).toArray()));
    for (int task = 0; task < count; task++) {
      JobConf job = task % 2 == 0 ? Outcome.job(Text.class, 2) : Comparators.Hooked.job(() -> {});
      CodecTest.compressing(job, task % 3 == 0 ? "ZStandard" : "Lz4");
      job.set(
          MRJobConfig.COMBINE_CLASS_ATTR,
          (task % 5 == 0 ? CombinerTest.Throwing.class : Reducer.class).getName());
      try (MapTaskRig rig = new MapTaskRig(job)) {
        tasks.add(new WeakReference<>(rig.reporter));
        if (task % 5 == 0) {
          assertFailsWith(() -> rig.run(MapTaskRig.SPILLWAY, feed), "the combiner's own");
        } else if (task % 5 == 1) {
          assertFailsWith(
              () -> rig.run(MapTaskRig.SPILLWAY, feed.then(MapOutputCollector::close)), "closed");
        } else {
          rig.run(MapTaskRig.SPILLWAY, feed);
        }
        assertEquals(task % 5 < 2 ? 0 : 2, rig.files().size());
        assertEquals(1, rig.spillwayCounter("NATIVE_TASKS"));
      }
    }
  }
}
