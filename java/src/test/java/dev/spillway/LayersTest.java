package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Jars;
import java.io.IOException;
import java.lang.reflect.Modifier;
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
              "internal/combine internal/compare internal/filter",
              "internal/plan",
              "internal/key",
              "internal/record",
              "internal/task",
              "internal/conf")
          .map(row -> Arrays.asList(row.split(" ")))
          .collect(Collectors.toList());

  private static final Pattern CLASS_NAME = Pattern.compile("dev/spillway/(?:([a-z/]+)/)?[A-Z]");

  private static Map<String, String> classes() throws IOException {
    Map<String, String> classes = new TreeMap<>(Jars.read(Jars.spillway()));
    classes.keySet().removeIf(name -> !name.endsWith(".class") || name.contains("package-info"));
    return classes;
  }

  private static String packageIn(Matcher name) {
    return name.group(1) == null ? "" : name.group(1);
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
            "Diagnosis", "SpillwayCollector", "SpillwayShuffle", "cli.Interceptor", "cli.Main"),
        names);
  }
}
