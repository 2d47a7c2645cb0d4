package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.WordCount;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.examples.OrderedWordCount;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on programs that use Tez's local mode, and on a gateway that has no Tez. */
@Timeout(600)
class TezCommandsTest {
  private static final String CALCULATOR =
      TezConfiguration.TEZ_TASK_RESOURCE_CALCULATOR_PROCESS_TREE_CLASS;
  private static final String SESSION = TezPrograms.Session.class.getName();
  private static final String COUNT = OrderedWordCount.class.getName();

  @TempDir Path folder;
  private Commands commands;
  private final Configuration site = new Configuration(false);

  @BeforeEach
  void prepare() throws IOException {
    commands = new Commands(folder);
    commands.jvm.prependToClassPath(folder.resolve("site") + File.separator);
    site.setBoolean(TezConfiguration.TEZ_LOCAL_MODE, true);
    site.setBoolean(TezConfiguration.TEZ_LOCAL_MODE_WITHOUT_NETWORK, true);
    site.set(TezConfiguration.TEZ_AM_STAGING_DIR, folder.resolve("staging").toString());
    site.setInt(TezConfiguration.TEZ_DAG_STATUS_POLLINTERVAL_MS, 20);
    site.setInt(TezConfiguration.TEZ_AM_SLEEP_TIME_BEFORE_EXIT_MILLIS, 0);
    site.setInt("tez.runtime.io.sort.mb", 8);
  }

  private String run(int exitCode, String... arguments) throws Exception {
    SiteFiles.writeForTez(folder.resolve("site"), site);
    String printed = commands.run(exitCode, arguments);
    try (Stream<Path> files = Files.list(folder)) {
      assertFalse(files.anyMatch(file -> file.toString().contains("spillway-dags")), printed);
    }
    return printed;
  }

  @Test
  void runSwitchesEachDagButOneWithItsOwnScheduler() throws Exception {
    site.setBoolean(TezConfiguration.DAG_RECOVERY_ENABLED, false);
    site.setBoolean("spillway.counters", false);
    String overSite = "-Dspillway.counters=true";
    String printed =
        run(0, "run", overSite, "job.jar", SESSION, "in", "out", "plain", "own", "unsorted");
    assertContains(
        printed,
        "3 of 6 sorted outputs ran natively",
        "3 of 6 sorted inputs ran natively. DAGs: 3, without a sorted edge: 1.",
        "_2: kept its edges, since it has its own scheduler");
    assertEquals(3, printed.split("spillway: ").length, printed);
    Path counts = folder.resolve("out/plain/part-v002-o000-r-00000");
    assertEquals(
        Arrays.asList("be\t2", "not\t1", "or\t1", "to\t2"),
        Files.readAllLines(counts).stream().sorted().collect(Collectors.toList()));
  }

  @ParameterizedTest
  @CsvSource({
    "BOTH, org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrder, .SpillwayTezScheduler",
    "MAP, org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrderControlled, Scheduler$Controlled",
    "NONE, dev.spillway.SpillwayTezScheduler, .DAGSchedulerNaturalOrder",
    "NONE, dev.spillway.SpillwayTezScheduler$Controlled, NaturalOrderControlled"
  })
  void aSchedulerKeepsItsKind(Sides sides, String before, String end) throws Exception {
    site.set(TezPlugIns.SCHEDULER, before);
    TezPlugIns.switchTo(sides, site);
    String after = Class.forName(site.get(TezPlugIns.SCHEDULER)).getName();
    assertTrue(after.endsWith(end), after);
  }

  @Test
  void compareHasStockEvenWhereSpillwayIsTheDefault() throws Exception {
    site.set(CALCULATOR, TezPlugIns.LOCAL_MODE);
    String printed = run(0, "compare", "job.jar", COUNT, "in", "{out}");
    assertContains(
        printed.replaceAll(" +", " "),
        "2 of 2 sorted outputs ran natively",
        "2 of 2 sorted inputs ran natively",
        "Input groups 6 6 1.00x");
    assertFalse(printed.contains("differ"), printed);
    assertFalse(printed.matches("(?s).*(Map|Reduce|Job) time[^\\n]*not reported.*"), printed);
  }

  @Test
  void oneSettingSwitchesLocalModeOn() throws Exception {
    site.set(CALCULATOR, TezPlugIns.LOCAL_MODE);
    SiteFiles.writeForTez(folder.resolve("site"), site);
    commands.jvm.prependToClassPath(Jars.spillway());
    String printed =
        commands.finish(
            commands.hadoopJar(Arrays.asList("job.jar", SESSION, "in", "out", "plain")), 0);
    assertContains(printed, "NATIVE_TASKS=3", "NATIVE_REDUCES=3");
    assertFalse(printed.matches("(?s).*FALLBACK_\\w+=[1-9].*"), printed);
  }

  @Test
  @Tag("slow")
  void aProgramThatChangesItsLoaderNeedsTheJarOnTheClassPath() throws Exception {
    String program = TezPrograms.UnderTezsLoader.class.getName();
    assertContains(run(0, "run", "job.jar", program, "in", "first", "plain"), "goes unseen");
    commands.jvm.prependToClassPath(Jars.spillway());
    assertContains(
        run(0, "run", "job.jar", program, "in", "second", "plain"),
        "3 of 3 sorted outputs ran natively");
  }

  @Test
  @Tag("slow")
  void compareTriesOneSideAlone() throws Exception {
    assertContains(
        run(0, "compare", "--only", "reduce", "job.jar", SESSION, "in", "{out}", "natural"),
        "0 of 3 sorted outputs ran natively",
        "3 of 3 sorted inputs ran natively");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({
    "pipelined, unused=1, 3 sorted outputs and",
    "own, unused=1, has run the program only once",
    "unsorted, unused=1, no DAG has a sorted edge",
    "plain, spillway.counters=false, 3 sorted outputs and 3 sorted inputs did not count as native",
    "plain, spillway.tez.input=false, 0 sorted outputs and 3 sorted inputs did not count as native",
    "plain, tez.java.opts.checker.enabled=false, A DAG goes unseen"
  })
  void compareFailsUnlessSpillwayRan(String kind, String setting, String reason) throws Exception {
    assertContains(
        run(1, "compare", "-D", setting, "job.jar", SESSION, "in", "{out}", kind), reason);
  }

  @Test
  @Tag("slow")
  void doctorReadsTezsSiteFile() throws Exception {
    site.set("spillway.tez.inptu", "false");
    assertContains(
        run(1, "doctor"),
        "Scheduler:  Tez's own, which local mode enforces",
        "the nearest is spillway.tez.input");
  }

  @ParameterizedTest
  @CsvSource({"doctor, the job can run natively", "run, 1 of 1 map tasks ran natively"})
  void aGatewayNeedsNoTez(String command, String result) throws Exception {
    String printed = withoutTez(command);
    assertContains(printed, result);
    assertFalse(printed.matches("(?s).*(Tez |Tez:|DAG|tez\\.).*"), printed);
  }

  @Test
  @Tag("slow")
  void compareNeedsNoTez() throws Exception {
    String printed = withoutTez("compare");
    assertContains(printed, "The outputs agree", "1 of 1 map tasks ran natively");
    assertFalse(printed.contains("DAG") || printed.contains("Input groups"), printed);
  }

  private String withoutTez(String command) throws Exception {
    String withTez = commands.jvm.classPath;
    commands.jvm.classPath =
        Arrays.stream(withTez.split(File.pathSeparator))
            .filter(entry -> !entry.contains("/org/apache/tez/"))
            .collect(Collectors.joining(File.pathSeparator));
    assertNotEquals(withTez, commands.jvm.classPath);
    String output = command.equals("run") ? "out" : "{out}";
    return command.equals("doctor")
        ? run(0, command)
        : run(0, command, "job.jar", WordCount.class.getName(), "in", output);
  }
}
