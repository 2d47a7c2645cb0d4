package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.spillway.internal.mapreduce.NativeCollector;
import dev.spillway.internal.mapreduce.TaskContext;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.OneTask;
import dev.spillway.rig.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults as the task sees them. {@code tests/core} takes the native half through many more. */
@Timeout(300)
class FaultTest {
  private static final Feed SPILLING =
      Feed.of(80_000, 2, random -> new Text("" + random.nextLong()));

  @Test
  void aFullDiskNamesTheFile(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.preloadFaults("FAULTS_FULL_DISK", 1);
    Path disk = folder.resolve("spillway-test-disk");
    String printed =
        jvm.run(OneTask.class.getName(), "local.dir", disk.toString(), "records", "200000");
    assertContains(
        printed, "alive after java.io.IOException", disk.toString(), "No space left on device");
    try (Stream<Path> left = Files.walk(disk)) {
      assertEquals(0, left.filter(Files::isRegularFile).count());
    }
  }

  @Test
  void aDamagedSpillFailsTheTask() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 2))) {
      Feed damage =
          collector -> Files.write(rig.files().get(0), new byte[] {1}, StandardOpenOption.WRITE);
      assertFailsWith(
          () -> rig.run(MapTaskRig.SPILLWAY, SPILLING.then(damage)), "spill_0.out", "damaged");
      assertEquals(Collections.emptyList(), rig.files());
    }
  }

  @Test
  void aPanicIsAnException() throws Exception {
    TaskPlan plan = new TaskPlan(Outcome.job(Text.class, 1), TaskType.MAP);
    TaskPlan.loadLibrary(plan.job);
    plan.config.partitions = 0;
    TaskContext task = new TaskContext(plan, new TaskAttemptID(), null, Reporter.NULL, null);
    assertFailsWith(
        () -> NativeCollector.of(plan, plan.memory(false), task), "panic", "needs a partition");
  }

  @Test
  void anOutOfMemoryErrorReachesTheTaskAsItself() {
    OutOfMemoryError thrown = new OutOfMemoryError("the job's own");
    JobConf job =
        Comparators.Hooked.job(
            () -> {
              throw thrown;
            });
    FutureTask<Outcome> task = new FutureTask<>(() -> Outcome.ofSpillway(job, SPILLING));
    task.run();
    assertSame(thrown, assertThrows(ExecutionException.class, task::get).getCause());
  }

  @Test
  void collectAfterCloseThrows() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 2))) {
      MapOutputCollector<Object, Object> collector = rig.open(MapTaskRig.SPILLWAY);
      SPILLING.into(collector);
      collector.close();
      assertFailsWith(() -> Feed.ofKeys(new Text()).into(collector), "closed");
      assertFailsWith(collector::flush, "closed");
      assertEquals(Collections.emptyList(), rig.files());
    }
  }

  enum Stage {
    COLLECT,
    SPILL,
    MERGE
  }

  /** The stage would never end by itself, or only after hours. */
  @ParameterizedTest
  @CsvSource({
    "COLLECT, true",
    "COLLECT, false",
    "SPILL, true",
    "SPILL, false",
    "MERGE, true",
    "MERGE, false"
  })
  void anInterruptOrCloseEndsTheTask(Stage stage, boolean interrupts) throws Exception {
    CountDownLatch reached = new CountDownLatch(1);
    JobConf job =
        stage == Stage.COLLECT ? Outcome.job(Text.class, 2) : Comparators.Hooked.job(() -> {});
    try (MapTaskRig rig = new MapTaskRig(job)) {
      Comparators.Hooked.hook =
          () -> {
            if (stage == Stage.SPILL || rig.sortPhase.get() > 0) {
              reached.countDown();
              java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
            }
          };
      MapOutputCollector<Object, Object> collector = rig.open(MapTaskRig.SPILLWAY);
      FutureTask<Void> task =
          new FutureTask<>(
              () -> {
                SPILLING.into(collector);
                while (stage == Stage.COLLECT) {
                  reached.countDown();
                  SPILLING.into(collector);
                }
                collector.flush();
                return null;
              });
      Thread mapper = new Thread(task);
      mapper.start();
      reached.await();
      if (interrupts) {
        mapper.interrupt();
      } else {
        collector.close();
      }
      Throwable cause = assertThrows(ExecutionException.class, task::get).getCause();
      assertContains(cause.toString(), interrupts ? "InterruptedIOException" : "closed");
      // An interrupt in collect rejects one record. A mapper that gives up then closes the
      // collector.
      if (interrupts && stage != Stage.MERGE) {
        collector.close();
      }
      assertEquals(Collections.emptyList(), rig.files());
    }
  }
}
