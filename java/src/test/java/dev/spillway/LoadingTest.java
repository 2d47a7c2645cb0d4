package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Jars;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.OneTask;
import dev.spillway.rig.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Loading the library in awkward places, each case in a JVM of its own. */
class LoadingTest {
  private static final String NATIVE = "native 1, fallback 0, 100 records";
  private static final String FALLBACK =
      "native 0, fallback 1, 100 records; status: Spillway falls back";
  private static final String OLDER_STAMP = BuildStamp.VALUE.replaceAll("^.", "x");

  @TempDir Path folder;
  private ChildJvm jvm;

  @BeforeEach
  void prepare() {
    jvm = ChildJvm.shortLived(folder);
  }

  private String runTask(String... settings) throws Exception {
    return jvm.run(OneTask.class.getName(), settings);
  }

  private Path useTemporaryFolder() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    jvm.options.add("-Djava.io.tmpdir=" + temporary);
    return temporary;
  }

  /** A copy of the jar with edited names and bytes. Lengths must stay the same. */
  private Path variant(
      UnaryOperator<String> names, UnaryOperator<String> classes, UnaryOperator<String> library)
      throws IOException {
    Map<String, String> entries = new LinkedHashMap<>();
    Jars.read(Jars.spillway())
        .forEach(
            (name, bytes) ->
                entries.put(
                    names.apply(name), (name.endsWith(".so") ? library : classes).apply(bytes)));
    return Jars.write(folder.resolve("variant.jar"), entries);
  }

  private static String older(String text) {
    return text.replace(BuildStamp.VALUE, OLDER_STAMP);
  }

  @Test
  void aNoexecTemporaryFolderIsPassedOver() throws Exception {
    jvm.preloadFaults("FAULTS_NOEXEC", useTemporaryFolder());
    assertContains(runTask(), NATIVE);
  }

  @Test
  void withNoexecEverywhereItFallsBackAndSaysWhy() throws Exception {
    jvm.preloadFaults("FAULTS_NOEXEC", folder);
    assertContains(runTask(), FALLBACK, "does not load from any directory");
    assertContains(runTask("may.fall.back", "false"), "IOException", "spillway.fallback is false");
  }

  @Test
  void anOlderJarLaterOnTheClassPathDoesNoHarm() throws Exception {
    jvm.classPath +=
        File.pathSeparator + variant(LoadingTest::older, LoadingTest::older, LoadingTest::older);
    assertContains(runTask(), NATIVE);
  }

  @Test
  void aLibraryOfAnotherVersionIsCaughtInInit() throws Exception {
    jvm.prependToClassPath(variant(name -> name, bytes -> bytes, LoadingTest::older));
    assertContains(runTask(), FALLBACK, BuildStamp.VALUE, OLDER_STAMP);
  }

  @Test
  void eachClassLoaderLoadsItsOwnLibrary() throws Exception {
    Path older = variant(LoadingTest::older, LoadingTest::older, LoadingTest::older);
    for (Path jar : Arrays.asList(Jars.spillway(), Jars.spillway(), older)) {
      JobConf job = Outcome.job(Text.class, 2);
      ClassLoader loader =
          new ApplicationClassLoader(
              jar.toString(), getClass().getClassLoader(), Arrays.asList("java.", "org."));
      job.setClassLoader(loader);
      assertSame(loader, job.getClassByName(MapTaskRig.SPILLWAY).getClassLoader());
      Agreement.withModel(job, Feed.of(100, 2, Awkward::word));
    }
  }

  @Test
  void aRelocatedPackageFallsBack() throws Exception {
    UnaryOperator<String> relocate = text -> text.replaceAll("dev([./])spillway", "fat$1spillway");
    jvm.prependToClassPath(variant(relocate, relocate, bytes -> bytes));
    assertContains(runTask("collector", "fat.spillway.SpillwayCollector"), FALLBACK, "relocate");
  }

  @Test
  @Timeout(120)
  void killsLeaveNoCopyOfTheLibrary() throws Exception {
    Path output = folder.resolve("printed");
    for (int kill = 0; kill < 2; kill++) {
      Process task = jvm.start(output, OneTask.class.getName(), "linger", "120000");
      while (task.isAlive() && !new String(Files.readAllBytes(output), UTF_8).contains(NATIVE)) {
        Thread.sleep(50);
      }
      assertEquals(128 + 9, task.destroyForcibly().waitFor());
    }
    try (Stream<Path> left = Files.walk(folder)) {
      assertEquals(
          0, left.filter(path -> path.getFileName().toString().contains("spillway")).count());
    }
  }

  @Test
  void aMapTaskLoadsNoClassOfTheCommandsOrOfOtherOrders() throws Exception {
    jvm.options.add("-verbose:class");
    String printed = runTask();
    assertContains(printed, NATIVE, "dev.spillway.internal.mapreduce.NativeCollector");
    for (String name : Arrays.asList("cli.", "internal.infer.", "internal.compare.Key")) {
      assertFalse(printed.contains("dev.spillway." + name), name);
    }
  }
}
