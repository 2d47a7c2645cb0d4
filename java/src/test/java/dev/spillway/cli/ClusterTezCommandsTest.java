package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import dev.spillway.rig.TezCluster;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.examples.OrderedWordCount;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands on Tez programs under YARN, whose nodes lack Spillway. */
@Tag("slow")
@Timeout(400)
class ClusterTezCommandsTest {
  private static final String COUNT = OrderedWordCount.class.getName();

  private static EmbeddedCluster cluster;
  private static TezCluster tez;
  private static FileSystem files;

  @TempDir java.nio.file.Path folder;
  private Commands commands;
  private TezConfiguration site;

  @BeforeAll
  @Timeout(300)
  static void start() throws IOException {
    cluster = new EmbeddedCluster();
    tez = new TezCluster(cluster);
    files = tez.fileSystem();
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @BeforeEach
  void prepare() throws IOException {
    commands = new Commands(folder);
    site = tez.quickConf();
    files.copyFromLocalFile(new Path(folder.resolve("in").toUri()), new Path("/in"));
  }

  private String run(int exitCode, String... arguments) throws Exception {
    SiteFiles.writeForTez(folder.resolve("site"), site);
    commands.jvm.prependToClassPath(SiteFiles.write(folder.resolve("site"), site));
    return commands.run(exitCode, arguments);
  }

  private static FileStatus[] leftBehind() throws IOException {
    return files.globStatus(new Path("/tmp/spillway*"));
  }

  @Test
  void runAddsItsJarToThoseThatTheProgramNames() throws Exception {
    String examples = Jars.of(OrderedWordCount.class).toString();
    files.copyFromLocalFile(new Path(examples), new Path("/examples.jar"));
    site.set(
        YarnConfiguration.YARN_APPLICATION_CLASSPATH,
        Arrays.stream(Jars.classPathWithoutSpillway().split(File.pathSeparator))
            .filter(entry -> !entry.contains("tez-examples"))
            .collect(Collectors.joining(File.pathSeparator)));
    assertContains(
        run(0, "run", "job.jar", COUNT, "-Dtez.aux.uris=/examples.jar", "/in", "/counts"),
        "2 of 2 sorted outputs ran natively",
        "2 of 2 sorted inputs ran natively");
    assertEquals(0, leftBehind().length);
  }

  @Test
  void compareHasStockEvenWhereSpillwayIsTheDefault() throws Exception {
    tez.withSpillway(site);
    String session = TezPrograms.Session.class.getName();
    assertContains(
        run(0, "compare", "job.jar", session, "/in", "{out}", "plain", "unsorted"),
        "3 of 3 sorted outputs ran natively",
        "3 of 3 sorted inputs ran natively. DAGs: 2, without a sorted edge: 1.");
    assertEquals(0, leftBehind().length);
  }

  @Test
  void aDagThatIsLeftRunningKeepsTheJar() throws Exception {
    String printed = run(0, "run", "job.jar", TezPrograms.Leaving.class.getName(), "/in", "/left");
    Path kept = leftBehind()[0].getPath();
    assertContains(printed, "still be running: " + kept, "the program ended before this job did");
    while (!files.exists(new Path("/left/_SUCCESS"))) {
      Thread.sleep(100);
    }
    assertTrue(files.delete(kept, true));
  }

  @Test
  void doctorProvesTheWayIn() throws Exception {
    tez.withSpillway(site);
    assertContains(
        run(0, "doctor", "--cluster"), "which is this build", "ran natively on the cluster");
  }

  @Test
  void doctorFindsThatTheContainersLackTheJar() throws Exception {
    tez.withSpillway(site).unset(TezConfiguration.TEZ_AUX_URIS);
    String printed = run(1, "doctor", "--cluster");
    assertContains(printed, "doctor's DAG has failed", "SpillwayTezScheduler");
    assertFalse(printed.contains("Result:"), printed);
  }
}
