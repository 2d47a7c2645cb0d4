package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteDefault;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code doctor --cluster} on three nodes, each of which has room for at most one task. */
@Tag("slow")
@Timeout(400)
class ClusterDoctorTest {
  private static final int NODE_MB = 4096;
  private static final int TASK_MB = 2560;

  private static EmbeddedCluster cluster;
  private static List<String> nodes;

  @TempDir Path folder;
  private Commands commands;
  private JobConf site;

  @BeforeAll
  @Timeout(300)
  static void start() throws IOException {
    cluster = new EmbeddedCluster(false, 3);
    nodes =
        reports().stream().map(node -> node.getNodeId().toString()).collect(Collectors.toList());
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @BeforeEach
  void prepare() throws Exception {
    commands = new Commands(folder);
    site = cluster.quickConf();
    site.setInt(MRJobConfig.MAP_MEMORY_MB, TASK_MB);
    site.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx400m");
    resizeLastNode(NODE_MB);
  }

  private static List<NodeReport> reports() throws IOException {
    return new ProbeJob(cluster.clientConf()).nodes;
  }

  private static void resizeLastNode(int megabytes) throws Exception {
    String[] command = {"-updateNodeResource", nodes.get(2), "" + megabytes, "8"};
    assertEquals(0, ToolRunner.run(cluster.clientConf(), new RMAdminCLI(), command));
    while (reports().get(2).getCapability().getMemorySize() != megabytes) {
      Thread.sleep(50);
    }
  }

  private String run(int exitCode, String... arguments) throws Exception {
    commands.jvm.prependToClassPath(SiteFiles.write(folder.resolve("site"), site));
    String printed = commands.run(exitCode, arguments);
    String staging = site.get(MRJobConfig.MR_AM_STAGING_DIR);
    org.apache.hadoop.fs.Path left = new org.apache.hadoop.fs.Path(staging, "*/.staging/spillway*");
    assertEquals(0, left.getFileSystem(site).globStatus(left).length);
    return printed;
  }

  @Test
  void aNodeWithoutRoomIsListed() throws Exception {
    resizeLastNode(256);
    String printed = run(1, "doctor", "--cluster");
    assertContains(
        printed,
        "reached 2 of 3 nodes",
        "Nodes:      " + nodes.get(0) + ", " + nodes.get(1) + "\n",
        "  Library:    loads and passes the self-test",
        "  Jar:        none installed",
        "  Java:       " + System.getProperty("java.version"),
        "  GC:         Copy, MarkSweepCompact",
        "  Memory:     100 MB (mapreduce.task.io.sort.mb), borrowed from the heap",
        "Unreached:  " + nodes.get(2) + ": its 256 MB are less than");
    assertFalse(printed.contains("Result:"), printed);
  }

  @Test
  void everyNodeHasTheJarAndAPastJobsWorkIsNotRepeated() throws Exception {
    SiteDefault.addTo(site)
        .setStrings(
            MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
            Jars.classPathWithoutSpillway(),
            Jars.spillway().toString());
    JobConf past = new JobConf(false);
    past.set(MRJobConfig.CACHE_FILES, "/staging/gone.jar");
    past.set("mapred.mapper.class", "gone.Mapper");
    SiteFiles.write(folder.resolve("past"), past);
    assertContains(
        run(0, "doctor", "--cluster", "-conf", "past/mapred-site.xml"),
        "reached 3 of 3 nodes",
        "target/spillway.jar",
        "can run natively");
  }

  @Test
  void nodesThatLackTheLibraryOrTheSitesJarFail() throws Exception {
    SiteDefault.addTo(site);
    String all = String.join(", ", nodes);
    assertContains(
        run(1, "doctor", "--cluster", "-Dmapreduce.map.java.opts=-Xmx400m -Dos.arch=riscv64"),
        "FAILS: the jar has no native library native/linux-riscv64",
        "cannot run natively on " + all,
        "for lack of its jar on " + all);
  }

  @Test
  void aTaskThatCannotStartIsNamed() throws Exception {
    assertContains(
        run(1, "doctor", "--cluster", "-Dmapreduce.map.java.opts=-Xmx400m -XX:+NoSuchOption"),
        "reached 0 of 3 nodes",
        "A task failed on ");
  }

  @Test
  void aJobThatDoesNotEndIsKilled() throws Exception {
    String neverStarts = "-D" + MRJobConfig.MR_AM_COMMAND_OPTS + "=-version; sleep 300; true";
    assertContains(
        run(1, "doctor", "--cluster", "--timeout", "1", neverStarts),
        "had not ended after 1 s, so doctor killed it",
        "reached 0 of 3 nodes");
  }

  @Test
  void compareCountsWhatTheContainersHeld() throws Exception {
    site.setInt(MRJobConfig.REDUCE_MEMORY_MB, TASK_MB);
    FileUtil.copy(
        folder.resolve("in").toFile(),
        cluster.fileSystem(),
        new org.apache.hadoop.fs.Path("in"),
        false,
        site);
    String printed =
        run(0, "compare", "--json", "job.jar", Programs.OneJob.class.getName(), "{out}");
    JsonObject report =
        new Gson().fromJson(printed.substring(printed.indexOf("{\n")), JsonObject.class);
    for (String run : new String[] {"stock", "spillway"}) {
      JsonObject figures = report.getAsJsonObject(run);
      double seconds =
          figures.get("map_seconds").getAsDouble() + figures.get("reduce_seconds").getAsDouble();
      assertEquals(seconds, figures.get("vcore_seconds").getAsDouble(), 0.01);
      assertEquals(seconds * TASK_MB, figures.get("mb_seconds").getAsDouble(), 1);
    }
  }
}
