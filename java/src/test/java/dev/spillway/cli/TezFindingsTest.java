package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.rig.Jars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.TezConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code doctor} says of Tez's settings. */
class TezFindingsTest {
  @TempDir Path folder;
  private final Configuration conf = new Configuration();

  @BeforeEach
  void switchOn() throws IOException {
    Jars.write(folder.resolve("other.jar"), Collections.singletonMap("empty", ""));
    Files.copy(Jars.spillway(), folder.resolve("renamed.jar"));
    conf.set(TezPlugIns.SCHEDULER, TezPlugIns.OUR_SCHEDULERS.get(0));
    conf.set(TezConfiguration.TEZ_AUX_URIS, folder.toUri().toString());
  }

  private String lines() {
    TezFindings findings = new TezFindings(conf, false);
    assertEquals(Collections.emptyList(), findings.problems);
    return String.join("\n", findings.lines);
  }

  private String problem() {
    TezFindings findings = new TezFindings(conf, false);
    assertEquals(1, findings.problems.size(), findings.problems.toString());
    return findings.problems.get(0);
  }

  @Test
  void rightSettingsPass() {
    assertContains(lines(), ", served", "renamed.jar, which is this build");
  }

  @Test
  void stockGetsAdviceAndNoProblem() {
    conf.set(TezPlugIns.SCHEDULER, TezPlugIns.STOCK_SCHEDULERS.get(1));
    conf.set(TezConfiguration.TEZ_AUX_URIS, "file:///absent.jar");
    conf.setBoolean("tez.runtime.pipelined-shuffle.enabled", true);
    assertContains(lines(), "SpillwayTezScheduler$Controlled'", "Warning:", "pipelined");
  }

  @Test
  void aUsersSchedulerStays() {
    conf.set(TezPlugIns.SCHEDULER, TezPrograms.OwnScheduler.class.getName());
    assertContains(lines(), "OwnScheduler, which run and compare leave as it is");
  }

  @Test
  void localModeNeedsItsOwnSettingAndNoJar() {
    conf.setBoolean(TezConfiguration.TEZ_LOCAL_MODE, true);
    conf.unset(TezConfiguration.TEZ_AUX_URIS);
    assertContains(lines(), "process-tree.class=" + TezPlugIns.LOCAL_MODE);
    conf.set(
        TezConfiguration.TEZ_TASK_RESOURCE_CALCULATOR_PROCESS_TREE_CLASS, TezPlugIns.LOCAL_MODE);
    assertContains(lines(), "Spillway's, in local mode");
  }

  @ParameterizedTest
  @CsvSource({
    "tez.am.dag.scheduler.class, dev.spillway.SpillwayTezSheduler, is not found",
    "tez.am.dag.scheduler.class, 'dev.spillway.SpillwayTezScheduler ', is not found",
    "tez.aux.uris, file:///absent/spillway.jar, 'spillway.jar, which does not exist'",
    "tez.aux.uris, ' file:///spillway.jar', cannot read",
    "hive.execution.mode, llap, would stay on stock",
    "tez.am.launch.cmd-opts, -Xmx1g org.apache.tez.dag.app.RssDAGAppMaster, remote shuffle",
    "tez.runtime.pipelined-shuffle.enabled, true, would stay on stock",
    "tez.runtime.enable.final-merge.in.output, false, would stay on stock"
  })
  void aMistakeIsNamed(String name, String value, String finding) {
    conf.set(name, value);
    assertContains(problem(), finding, name);
  }

  @Test
  void onlyTheClusterCanExcuseAMissingJar() throws IOException {
    Files.delete(folder.resolve("renamed.jar"));
    assertContains(problem(), "lacks Spillway's jar", "--cluster");
    assertTrue(new TezFindings(conf, true).problems.isEmpty());
  }

  @Test
  void anotherBuildIsNamed() throws IOException {
    Map<String, String> entries = Jars.read(Jars.spillway());
    entries.replaceAll((name, bytes) -> bytes.replace(BuildStamp.VALUE, "0.0.1-1"));
    Jars.write(folder.resolve("old.jar"), entries);
    assertContains(problem(), "another build", "old.jar");
  }
}
