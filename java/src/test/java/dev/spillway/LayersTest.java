package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Jars;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The shape of the jar: which package may use which, and what is public. */
class LayersTest {
  /** From the top. A package uses only those in later rows. */
  private static final List<List<String>> ROWS =
      Stream.of(
              "cli",
              "",
              "internal/probe",
              "internal/mapreduce internal/tez",
              "internal/engine",
              "internal/infer internal/compare internal/filter",
              "internal/key",
              "internal/record",
              "internal/conf")
          .map(row -> Arrays.asList(row.split(" ")))
          .collect(Collectors.toList());

  /** The packages that may know MapReduce. The others serve any framework. */
  private static final List<String> OF_MAPREDUCE =
      Arrays.asList("cli", "cli/survey", "", "internal/probe", "internal/mapreduce");

  private static final Pattern CLASS_NAME = Pattern.compile("dev/spillway/(?:([a-z/]+)/)?[A-Z]");

  private static Map<String, String> classes() throws IOException {
    Map<String, String> classes = new TreeMap<>(Jars.read(Jars.spillway()));
    classes.keySet().removeIf(name -> !name.endsWith(".class") || name.contains("package-info"));
    return classes;
  }

  /** The survey is one of the commands, with a folder of its own. */
  private static String packageIn(Matcher name) {
    return name.group(1) == null ? "" : name.group(1).replace("cli/survey", "cli");
  }

  private static int rowOf(String name) {
    return IntStream.range(0, ROWS.size())
        .filter(row -> ROWS.get(row).contains(name))
        .findAny()
        .getAsInt();
  }

  @Test
  void packagesImportOneWay() throws IOException {
    int uses = 0;
    for (Map.Entry<String, String> file : classes().entrySet()) {
      Matcher own = CLASS_NAME.matcher(file.getKey());
      assertTrue(own.lookingAt());
      for (Matcher used = CLASS_NAME.matcher(file.getValue()); used.find(); ) {
        if (!packageIn(used).equals(packageIn(own))) {
          assertTrue(
              rowOf(packageIn(used)) > rowOf(packageIn(own)),
              file.getKey() + " uses " + used.group());
          uses++;
        }
      }
    }
    assertTrue(uses > 100);
  }

  @Test
  void theRootHoldsOnlyThePlugIns() throws IOException {
    assertEquals(
        Arrays.asList(
            "dev/spillway/SpillwayCollector.class",
            "dev/spillway/SpillwayShuffle.class",
            "dev/spillway/SpillwayTezInput.class",
            "dev/spillway/SpillwayTezLocalMode.class",
            "dev/spillway/SpillwayTezOutput.class",
            "dev/spillway/SpillwayTezScheduler$Controlled.class",
            "dev/spillway/SpillwayTezScheduler.class"),
        classes().keySet().stream()
            .filter(file -> file.matches("dev/spillway/[^/]*"))
            .collect(Collectors.toList()));
  }

  /**
   * This reads the sources, since a class file has no trace of where a constant came from. Keys and
   * comparators of MapReduce are known by their names, in strings.
   */
  @Test
  void onlyTheAdapterAndWhatIsAboveItKnowMapReduce() throws IOException {
    Path sources =
        Paths.get(System.getProperty("spillway.test.root"), "java/src/main/java/dev/spillway");
    int examined = 0;
    try (Stream<Path> files = Files.walk(sources)) {
      for (Path file : files.filter(Files::isRegularFile).toArray(Path[]::new)) {
        if (!OF_MAPREDUCE.contains(sources.relativize(file.getParent()).toString())) {
          for (String line : Files.readAllLines(file)) {
            assertFalse(line.matches("[^\"]*org\\.apache\\.hadoop\\.mapred.*"), file + ": " + line);
          }
          examined++;
        }
      }
    }
    assertTrue(examined > 50);
  }

  @Test
  void onlyTheseTypesArePublicOutsideInternal() throws Exception {
    List<String> names = new ArrayList<>();
    for (String file : classes().keySet()) {
      String name = file.replace(".class", "").replace('/', '.');
      if (!name.contains(".internal.")
          && Modifier.isPublic(
              Class.forName(name, false, getClass().getClassLoader()).getModifiers())) {
        names.add(name.replace("dev.spillway.", ""));
      }
    }
    assertEquals(
        Arrays.asList(
            "SpillwayCollector",
            "SpillwayShuffle",
            "SpillwayTezInput",
            "SpillwayTezLocalMode",
            "SpillwayTezOutput",
            "SpillwayTezScheduler$Controlled",
            "SpillwayTezScheduler",
            "cli.DagRecorder",
            "cli.Interceptor",
            "cli.Main",
            "cli.PlugIns",
            "cli.Terminal",
            "cli.TezInterceptor",
            "cli.WrongArgument",
            "cli.survey.Survey"),
        names);
  }
}
