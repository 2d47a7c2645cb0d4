package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.tez.SortedEdges;
import dev.spillway.internal.tez.StockSettings;
import java.io.BufferedInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.tez.client.TezApiVersionInfo;
import org.apache.tez.dag.api.TezConfiguration;

/** What {@code doctor} finds in Tez's settings. */
final class TezFindings {
  private static final String STAMP = BuildStamp.class.getName().replace('.', '/') + ".class";

  final List<String> lines = new ArrayList<>();
  final List<String> problems = new ArrayList<>();

  /** Whether the settings ask for Spillway in DAGs that run on a cluster. */
  boolean isOnForCluster;

  private final Configuration conf;

  /** A DAG on the cluster can find the jar in places that doctor cannot see from here. */
  TezFindings(Configuration conf, boolean triesCluster) {
    this.conf = conf;
    boolean isOn =
        conf.getBoolean(TezConfiguration.TEZ_LOCAL_MODE, false)
            ? examineLocalMode()
            : examineScheduler();
    String release = new TezApiVersionInfo().getVersion();
    boolean isServed = SortedEdges.isServed(release);
    lines.add(0, Diagnosis.line("Tez", release + (isServed ? ", served" : ", not served")));
    List<String> obstacles = obstacles();
    if (!isServed) {
      obstacles.add("Spillway does not serve this release of Tez");
    }
    for (String obstacle : obstacles) {
      if (isOn) {
        problems.add("A DAG would stay on stock, in whole or in part: " + obstacle);
      } else {
        add(
            "Warning",
            "with Spillway, a DAG would stay on stock, in whole or in part: " + obstacle);
      }
    }
    for (String side : Arrays.asList(Settings.TEZ_OUTPUT, Settings.TEZ_INPUT)) {
      if (!conf.getBoolean(side, true)) {
        add("Faster", side + " is false, which keeps that end of each edge on stock");
      }
    }
    if (isOnForCluster && !examineJars() && !triesCluster) {
      fail(
          TezConfiguration.TEZ_AUX_URIS
              + " lacks Spillway's jar; if the containers get it in another way, prove that with"
              + " --cluster");
    }
  }

  /** Those that settings show. An edge can also have settings of its own. */
  private List<String> obstacles() {
    List<String> obstacles = new ArrayList<>();
    try {
      StockSettings.requireServedSort(conf, 1);
    } catch (CannotRunNatively reason) {
      obstacles.add(reason.getMessage());
    }
    if (Settings.text(conf, "hive.execution.mode").equalsIgnoreCase("llap")) {
      obstacles.add("hive.execution.mode is llap");
    }
    // Remote shuffle services name an application master of their own among its Java options.
    String options = Settings.text(conf, TezConfiguration.TEZ_AM_LAUNCH_CMD_OPTS);
    if (options.matches("(?s).*\\.\\w+D(AG|ag)AppMaster\\b.*")) {
      obstacles.add(TezConfiguration.TEZ_AM_LAUNCH_CMD_OPTS + " names a remote shuffle service");
    }
    return obstacles;
  }

  private boolean examineLocalMode() {
    String setting = TezConfiguration.TEZ_TASK_RESOURCE_CALCULATOR_PROCESS_TREE_CLASS;
    String calculator = conf.getTrimmed(setting);
    boolean isOn = TezPlugIns.LOCAL_MODE.equals(calculator);
    add("Scheduler", isOn ? "Spillway's, in local mode" : "Tez's own, which local mode enforces");
    if (!isOn && (calculator == null || requireClass(setting, calculator))) {
      add("For Tez", "Spillway is off; it needs -D " + setting + "=" + TezPlugIns.LOCAL_MODE);
    }
    return isOn;
  }

  private boolean examineScheduler() {
    String scheduler = TezPlugIns.scheduler(conf);
    String ours = TezPlugIns.counterpart(scheduler, TezPlugIns.OUR_SCHEDULERS);
    isOnForCluster = scheduler.equals(ours);
    if (ours == null && requireClass(TezPlugIns.SCHEDULER, scheduler)) {
      add("Scheduler", scheduler + ", which run and compare leave as it is");
    } else if (ours != null) {
      add("Scheduler", scheduler);
      if (!isOnForCluster) {
        add(
            "For Tez",
            String.format(
                "Spillway is off; it needs -D '%s=%s', and its jar in %s",
                TezPlugIns.SCHEDULER, ours, TezConfiguration.TEZ_AUX_URIS));
      }
    }
    return isOnForCluster;
  }

  private boolean requireClass(String setting, String name) {
    boolean isFound = conf.getResource(name.replace('.', '/') + ".class") != null;
    if (!isFound) {
      fail(
          String.format(
              "the class \"%s\" in %s is not found (check its spelling, or give doctor its jar"
                  + " with -libjars)",
              name, setting));
    }
    return isFound;
  }

  /** Returns whether it has said anything of Spillway's jar, or of a file that may be that jar. */
  private boolean examineJars() {
    int said = lines.size() + problems.size();
    for (String uri : conf.getStringCollection(TezConfiguration.TEZ_AUX_URIS)) {
      try {
        Path path = new Path(new URI(uri));
        FileSystem files = path.getFileSystem(conf);
        for (FileStatus file : files.listStatus(path)) {
          if (file.isFile() && file.getPath().getName().endsWith(".jar")) {
            examineJar(files, file.getPath());
          }
        }
      } catch (FileNotFoundException absent) {
        fail(TezConfiguration.TEZ_AUX_URIS + " names " + uri + ", which does not exist");
      } catch (IOException | URISyntaxException | IllegalArgumentException unusable) {
        fail("cannot read \"" + uri + "\" in " + TezConfiguration.TEZ_AUX_URIS + ": " + unusable);
      }
    }
    return lines.size() + problems.size() > said;
  }

  private void examineJar(FileSystem files, Path jar) throws IOException {
    try (ZipInputStream in = new ZipInputStream(new BufferedInputStream(files.open(jar)))) {
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        if (!entry.getName().equals(STAMP)) {
          continue;
        } else if (IOUtils.toString(in, StandardCharsets.ISO_8859_1).contains(BuildStamp.VALUE)) {
          add("Tez's jar", jar + ", which is this build");
        } else {
          problems.add("DAGs would get another build of Spillway than doctor has tested: " + jar);
        }
        return;
      }
    }
  }

  private void add(String topic, String finding) {
    lines.add(Diagnosis.line(topic, finding));
  }

  private void fail(String cause) {
    problems.add("A DAG would fail: " + Settings.oneLine(cause));
  }
}
