package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.Shell;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code run} and {@code compare} treat a program as {@code hadoop jar} does. */
@Timeout(600)
class LikeHadoopJarTest {
  private static final String AWKWARD = "a+b 100%25,c";
  private static final String NATIVE = "1 of 1 map tasks ran natively";
  private static final String NATIVE_REDUCE = "1 of 1 reduce tasks ran natively";

  @TempDir Path folder;
  private Commands commands;

  @BeforeEach
  void prepare() throws IOException {
    commands = new Commands(folder);
  }

  private Process start(String command, Class<?> program) throws IOException {
    return commands.start(
        command, "job.jar", program.getName(), command.equals("run") ? "out" : "{out}");
  }

  private String run(int exitCode, String command, Class<?> program) throws Exception {
    return commands.finish(start(command, program), exitCode);
  }

  private static List<String> linesWith(String text, String printed) {
    return Arrays.stream(printed.split("\n"))
        .filter(line -> line.contains(text))
        .collect(Collectors.toList());
  }

  @Test
  void aJobKeepsItsOwnCollectorAndShuffle() throws Exception {
    String printed = run(0, "run", Programs.WithAService.class);
    assertEquals(2, Files.readAllLines(folder.resolve("out/part-r-00000")).size());
    assertEquals(2, linesWith("spillway: ", printed).size(), printed);
    assertContains(
        linesWith("kept its collector and its shuffle", printed).get(0),
        "ServiceCollector",
        "ServiceShuffle");
  }

  @Test
  void compareSaysThatItComparedNothingOfSuchAJob() throws Exception {
    String printed = run(1, "compare", Programs.WithAService.class);
    assertContains(printed, "kept its collector and its shuffle", "compared nothing");
    assertFalse(printed.contains("agree") || printed.contains("Spillway: starting"), printed);
  }

  @Test
  void oneJobsSwitchDoesNotReachTheNext() throws Exception {
    assertContains(
        run(0, "run", Programs.TwoJobs.class),
        "1 of 2 map tasks ran natively",
        "1 of 2 reduce tasks ran natively",
        "_0002: kept its collector and its shuffle");
  }

  @Test
  @Tag("slow")
  void compareFailsIfOnlySomeJobsWereCompared() throws Exception {
    assertContains(
        run(1, "compare", Programs.TwoJobs.class),
        "1 of 2 map tasks ran natively",
        "_0002: kept its collector and its shuffle",
        "compared nothing");
  }

  @Test
  void aJobFromAnotherClassLoaderGetsSpillwayAndTheSettings() throws Exception {
    String program = Programs.UnderTheSystemsLoader.class.getName();
    assertContains(
        commands.run(0, "run", "-Dmapreduce.job.reduces=2", "job.jar", program, "out"),
        NATIVE,
        "2 of 2 reduce tasks ran natively");
  }

  /** A shell that starts a build in the background, or {@code nohup}, has it ignore some. */
  private void resetSignals() {
    Collections.addAll(commands.jvm.launcher, "env", "--default-signal");
    // This shell becomes the JVM, and Java 8 cannot tell a process's id.
    Collections.addAll(commands.jvm.launcher, "sh", "-c", "echo $$ >pid; exec \"$@\"", "sh");
  }

  private void signalWhenReady(Process command, String signal) throws Exception {
    while (command.isAlive() && !Files.exists(folder.resolve("ready"))) {
      Thread.sleep(20);
    }
    String id = Files.readAllLines(folder.resolve("pid")).get(0);
    if (command.isAlive()) {
      Shell.execCommand("sh", "-c", "kill -s \"$0\" \"$1\"", signal, id);
    }
  }

  @ParameterizedTest
  @CsvSource({"run, TERM, 143", "run, INT, 130", "run, HUP, 129", "compare, HUP, 129"})
  void aSignalReachesTheProgramsHook(String name, String signal, int exitCode) throws Exception {
    resetSignals();
    Process command = start(name, Programs.WaitsForASignal.class);
    signalWhenReady(command, signal);
    String printed = commands.finish(command, exitCode);
    assertTrue(Files.exists(folder.resolve("hooked")), printed);
    assertEquals(
        0, folder.toFile().list((parent, file) -> file.matches("spillway-(run|jobs).*")).length);
  }

  @ParameterizedTest
  @CsvSource({"run, 0, its tasks are not counted", "compare, 1, compared nothing"})
  void aProgramThatSubmitsAndExitsIsNotHeldUp(String command, int exitCode, String line)
      throws Exception {
    assertContains(
        run(exitCode, command, Programs.SubmitsAndExits.class),
        "the program ended before this job did",
        line);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private void moveSpillwayToAnAwkwardPath() throws IOException {
    Path awkward = Files.createDirectory(folder.resolve(AWKWARD));
    commands.spillway = Files.copy(Jars.spillway(), awkward.resolve("spillway+1.jar"));
  }

  /** They share one run of each command, which saves the suite time. */
  @ParameterizedTest
  @ValueSource(strings = {"run", "compare"})
  void fixedPortsManyJarsAndAwkwardPathsWork(String command) throws Exception {
    String jmx = "-Dcom.sun.management.jmxremote.";
    Collections.addAll(
        commands.jvm.options,
        jmx + "host=127.0.0.1",
        jmx + "ssl=false",
        jmx + "authenticate=false",
        "-Djava.rmi.server.hostname=127.0.0.1",
        "-Xrunjdwp:transport=dt_socket,server=y,suspend=n,address=127.0.0.1:" + freePort());
    commands.jvm.builder.environment().put("JAVA_TOOL_OPTIONS", jmx + "port=" + freePort());

    moveSpillwayToAnAwkwardPath();
    Path awkward = commands.spillway.getParent();
    Path jar = Files.move(folder.resolve("job.jar"), awkward.resolve(AWKWARD + ".jar"));
    Path libraries = Files.createDirectory(awkward.resolve("lib"));
    for (int number = 0; number < 1100; number++) {
      Files.copy(jar, libraries.resolve(String.format("library-%0120d.jar", number)));
    }
    commands.jvm.classPath += ":" + libraries + "/*";

    String output = command.equals("run") ? AWKWARD + "/out" : "{out}";
    assertContains(
        commands.run(0, command, jar.toString(), Programs.OneJob.class.getName(), output),
        NATIVE,
        NATIVE_REDUCE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theProgramFindsWhatItWouldUnderHadoopJar(boolean isIsolated) throws Exception {
    Path library = Jars.write(folder.resolve("lib.jar"), Collections.singletonMap("in-lib", ""));
    Map<String, String> entries = new LinkedHashMap<>();
    entries.put(
        "META-INF/MANIFEST.MF", "Main-Class: " + Programs.LooksAround.class.getName() + "\n");
    entries.put("in-root", "");
    entries.put("log4j.properties", "");
    entries.put("classes/in-classes", "");
    entries.put("lib/lib.jar", new String(Files.readAllBytes(library), ISO_8859_1));
    Jars.write(folder.resolve("job.jar"), entries);
    commands.jvm.builder.redirectInput(folder.resolve("in").toFile());
    commands.jvm.builder.environment().put(RunJar.HADOOP_USE_CLIENT_CLASSLOADER, "" + isIsolated);

    String expected = commands.finish(commands.hadoopJar(Arrays.asList("job.jar", "a b", "")), 1);
    assertContains(expected, "lib/lib.jar!/in-lib", "standard input: t", "outlived main");
    assertEquals(
        withoutStacks(expected), withoutStacks(commands.run(1, "run", "job.jar", "a b", "")));
  }

  private static String withoutStacks(String printed) {
    return printed.replaceAll("\n(\tat |spillway: ).*", "");
  }

  @Test
  @Tag("slow")
  void onACluster() throws Exception {
    try (EmbeddedCluster cluster = new EmbeddedCluster()) {
      JobConf site = cluster.quickConf();
      commands.jvm.prependToClassPath(SiteFiles.write(folder.resolve("site"), site));
      moveSpillwayToAnAwkwardPath();
      FileSystem files = cluster.fileSystem();
      files.copyFromLocalFile(
          new org.apache.hadoop.fs.Path(folder.resolve("in").toUri()),
          new org.apache.hadoop.fs.Path("in"));
      assertContains(run(0, "run", Programs.OneJob.class), NATIVE, NATIVE_REDUCE);

      // Neither of these jobs can end before the file go exists.
      assertContains(
          commands.run(0, "run", "job.jar", Programs.SubmitsAndExits.class.getName(), "left"),
          "the program ended before this job did");
      resetSignals();
      Process command =
          commands.start(
              "compare", "job.jar", Programs.WaitsForASignal.class.getName(), "{out}", "submit");
      signalWhenReady(command, "TERM");
      assertContains(commands.finish(command, 143), "may still be running", "left behind");
      assertTrue(Files.exists(folder.resolve("hooked")));

      files.createNewFile(new org.apache.hadoop.fs.Path("go"));
      assertContains(
          run(0, "compare", Programs.SubmitsAndExits.class),
          "The outputs agree",
          NATIVE,
          NATIVE_REDUCE);
      assertTrue(files.exists(new org.apache.hadoop.fs.Path("left/_SUCCESS")));
    }
  }
}
