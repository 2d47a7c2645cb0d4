package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteDefault;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A gateway that lacks the jar, and what {@code doctor} says of its settings. */
class GatewayTest {
  @TempDir Path folder;
  private Commands commands;

  @BeforeEach
  void prepare() throws IOException {
    commands = new Commands(folder);
  }

  @Test
  void aLocalJobSucceedsUnderTheSitesDefault() throws Exception {
    commands.jvm.prependToClassPath(SiteDefault.writeTo(folder.resolve("site")));
    commands.finish(
        commands.hadoopJar(Arrays.asList("job.jar", Programs.OneJob.class.getName(), "out")), 0);
    assertEquals(2, Files.readAllLines(folder.resolve("out/part-r-00000")).size());
  }

  @Test
  void doctorSeesThatTheClustersTasksGetSpillway() throws Exception {
    commands.jvm.prependToClassPath(SiteDefault.writeTo(folder.resolve("site")));
    String printed = commands.run(0, "doctor", "-Dmapreduce.framework.name=yarn");
    assertContains(
        printed,
        "Plug-ins:   " + PlugIns.OUR_COLLECTOR + " and " + PlugIns.OUR_SHUFFLE,
        "can run natively");
    assertFalse(printed.contains("switch") || printed.contains("Warning"), printed);
  }

  @Test
  void doctorFindsASiteThatBreaksLocalJobs() throws Exception {
    JobConf site = new JobConf(false);
    site.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    site.set(PlugIns.SHUFFLE, PlugIns.OUR_SHUFFLE);
    commands.jvm.prependToClassPath(SiteFiles.write(folder.resolve("site"), site));
    String printed = commands.run(1, "doctor", "-D" + PlugIns.SHUFFLE + "=" + PlugIns.OUR_SHUFFLE);
    assertContains(printed, "Local jobs would fail on this machine");
    assertFalse(printed.contains("can run natively"), printed);

    commands.jvm.prependToClassPath(Jars.spillway());
    assertContains(commands.run(0, "doctor"), "fail on any gateway that lacks its jar");
  }

  @Test
  void doctorFailsOnMisspellings() throws Exception {
    String printed =
        commands.run(
            1,
            "doctor",
            "-D" + PlugIns.COLLECTOR + "=dev.spillway.SpilwayCollector",
            "-Dspillway.bufer.mb=50");
    assertContains(
        printed,
        "\"dev.spillway.SpilwayCollector\" in " + PlugIns.COLLECTOR + " is not found",
        "no setting spillway.bufer.mb; the nearest is spillway.buffer.mb");
    assertFalse(printed.contains("Result:"), printed);
  }

  @ParameterizedTest
  @CsvSource({
    PlugIns.COLLECTOR + ", 'dev.spillway.SpillwayCollector, a.Typo', \"a.Typo\" in",
    PlugIns.COLLECTOR + ", '', is empty",
    PlugIns.COLLECTOR + ", dev.spillway.SpillwayShuffle, no implementation of MapOutputCollector",
    PlugIns.SHUFFLE + ", dev.spillway.SpillwayShufle, is not found",
    PlugIns.SHUFFLE + ", org.apache.hadoop.mapred.ShuffleConsumerPlugin, no implementation",
    "spillway.site.shuffle, a.Typo, \"a.Typo\" in",
    "mapreduce.admin.map.child.java.opts, -Dspillway.site.collector=a.Typo, \"a.Typo\" in",
    "mapreduce.admin.reduce.child.java.opts, -Dspillway.site.shuffle=a.Typo, \"a.Typo\" in",
    "yarn.app.mapreduce.am.admin-command-opts, -Dspillway.site.shuffle=a.Typo, \"a.Typo\" in",
    "mapreduce.admin.map.child.java.opts, -Dspillway.site.colector=a, is spillway.site.collector",
    "mapreduce.framework.name, ' Yarn', 'is \" Yarn\", but Hadoop accepts only \"yarn\"'",
    "Spillway.Fallback, false, the nearest is spillway.fallback"
  })
  void eachMistakeGetsOneLine(String name, String value, String line) throws IOException {
    JobConf job = SiteDefault.addTo(new JobConf());
    assertEquals(Collections.emptySet(), new SetupCheck(job).mistakes());
    job.set(name, value);
    Set<String> mistakes = new SetupCheck(job).mistakes();
    assertEquals(1, mistakes.size(), mistakes.toString());
    assertContains(mistakes.toString(), line);
  }
}
