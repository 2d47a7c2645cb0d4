package dev.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * {@code scripts/test --tools}: a script on stock, and again after the manual's lines. The tool's
 * JVM has no Spillway on its class path, so only those lines can bring it.
 */
public final class Tools {
  private static final String PIG =
      String.join(
          "\n",
          "visits = LOAD 'visits' AS (id:int, name:chararray, time:long, score:double);",
          "names = LOAD 'names' AS (name:chararray, town:chararray);",
          "STORE (FOREACH (GROUP visits BY name) GENERATE group, COUNT_STAR(visits),"
              + " MAX(visits.time)) INTO 'OUT/grouped';",
          "STORE (FOREACH (GROUP visits BY (name, time % 3)) GENERATE FLATTEN(group),"
              + " COUNT_STAR(visits)) INTO 'OUT/pairs';",
          "STORE (FOREACH (COGROUP visits BY name, names BY name) GENERATE group,"
              + " COUNT_STAR(visits), COUNT_STAR(names)) INTO 'OUT/cogrouped';",
          "STORE (JOIN visits BY name LEFT OUTER, names BY name) INTO 'OUT/joined-unordered';",
          "STORE (ORDER visits BY id DESC) INTO 'OUT/by-id';",
          "STORE (ORDER visits BY name, score DESC, id) INTO 'OUT/by-three';",
          "latest = FOREACH (GROUP visits BY name) {",
          "  sorted = ORDER visits BY time DESC, id;",
          "  first = LIMIT sorted 3;",
          "  GENERATE FLATTEN(first);",
          "};",
          "STORE latest INTO 'OUT/nested';");

  private static final String HIVE =
      String.join(
              ";\n",
              "CREATE EXTERNAL TABLE visits (id int, name string, time bigint, score double) TABS"
                  + " LOCATION 'HERE/visits'",
              "CREATE EXTERNAL TABLE names (name string, town string) TABS LOCATION 'HERE/names'",
              "INTO 'OUT/grouped' SELECT name, count(*), count(DISTINCT time), max(score) FROM"
                  + " visits GROUP BY name",
              "INTO 'OUT/joined-unordered' SELECT id, town FROM visits LEFT JOIN names ON"
                  + " visits.name = names.name",
              "INTO 'OUT/by-three' SELECT * FROM visits ORDER BY name, score DESC, id",
              "INTO 'OUT/nested' SELECT * FROM visits DISTRIBUTE BY name SORT BY name, time DESC,"
                  + " id",
              "INTO 'OUT/windows' SELECT id, row_number() OVER (PARTITION BY name ORDER BY time"
                  + " DESC, id), sum(time) OVER (PARTITION BY name ORDER BY time DESC, id) FROM"
                  + " visits")
          .replace("TABS", "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS ''")
          .replace("INTO", "INSERT OVERWRITE DIRECTORY");

  private Tools() {}

  /** Takes {@code pig} or {@code hive}, and the manual's page with the tool's lines. */
  public static void main(String[] arguments) throws Exception {
    boolean isPig = arguments[0].equals("pig");
    Path folder = Files.createTempDirectory(arguments[0]);
    writeTables(folder);
    String manual = new String(Files.readAllBytes(Paths.get(arguments[1])), UTF_8);
    String lines =
        manual.split(isPig ? "```pig" : "```sql")[1].split("```")[0].replace(
            "/path/to/spillway.jar", Jars.spillway().toString());

    assertFalse(run(isPig, folder, "stock", "").contains("Spillway collected"));
    String log = run(isPig, folder, "ours", lines);
    int maps = count(log, "Map output collector class = ");
    int reducers = count(log, "Using ShuffleConsumerPlugin: ");
    assertTrue(maps >= 5 && reducers >= 5, log);
    assertEquals(maps, count(log, "Spillway collected"));
    assertEquals(reducers, count(log, "Spillway merged"));
    assertEquals(maps + reducers, count(log, ": order: native") + count(log, "too few keys"));
    assertEquals(0, count(log, "from here on"));

    String[] outputs = folder.resolve("stock").toFile().list();
    assertEquals(isPig ? 7 : 5, outputs.length);
    for (String output : outputs) {
      List<String> expected = read(folder.resolve("stock").resolve(output));
      assertTrue(
          expected.size() > 100 && expected.equals(read(folder.resolve("ours").resolve(output))),
          output);
    }
    System.out.printf(
        "%s: %d outputs agree; %d maps and %d reducers ran on Spillway, %d of them in Java's"
            + " order%n",
        arguments[0], outputs.length, maps, reducers, count(log, "too few keys"));
  }

  private static int count(String log, String text) {
    return log.split(Pattern.quote(text), -1).length - 1;
  }

  /** One field in twenty is null. */
  private static void writeTables(Path folder) throws IOException {
    Random random = new Random(9);
    Function<Object, Object> orNull = value -> random.nextInt(20) == 0 ? "" : value;
    IntFunction<String> name =
        number -> new String[] {"n", "\u00e9", "\uff5e", "\ud83d\ude00"}[number % 4] + number;
    List<String> visits = new ArrayList<>();
    for (int id = 0; id < 60_000; id++) {
      visits.add(
          id * 7919 % 60_000
              - 1000
              + "\t"
              + orNull.apply(name.apply(random.nextInt(2000)))
              + "\t"
              + orNull.apply(random.nextInt(100_000) - 50_000)
              + "\t"
              + orNull.apply(random.nextInt(200) / 8.0 - 10));
    }
    List<String> names = new ArrayList<>();
    for (int number = 500; number < 2500; number++) {
      names.add(orNull.apply(name.apply(number)) + "\ttown" + random.nextInt(50));
    }
    Files.write(Files.createDirectory(folder.resolve("visits")).resolve("part"), visits);
    Files.write(Files.createDirectory(folder.resolve("names")).resolve("part"), names);
  }

  /** Returns the tasks' log. */
  private static String run(boolean isPig, Path folder, String name, String firstLines)
      throws Exception {
    String script =
        (isPig ? PIG : HIVE)
            .replace("OUT/", folder.resolve(name) + "/")
            .replace("HERE/", folder + "/");
    Path file = Files.write(folder.resolve(name + ".script"), Arrays.asList(firstLines, script));
    Path log = folder.resolve(name + ".log");
    Configuration site = new Configuration(false);
    site.setInt(MRJobConfig.IO_SORT_MB, 1);
    site.set("fs.defaultFS", "file:///");
    site.set("hadoop.tmp.dir", folder.resolve("hadoop").toString());
    site.set("mapreduce.jobtracker.staging.root.dir", folder.resolve("staging").toString());
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.classPath = Jars.classPathWithoutSpillway();
    jvm.prependToClassPath(SiteFiles.write(folder.resolve("site"), site));
    jvm.options.addAll(Arrays.asList("-Dspillway.test.log=" + log, "-Dfile.encoding=UTF-8"));
    String printed;
    if (isPig) {
      Path logging =
          Files.write(
              folder.resolve("logging"),
              Arrays.asList(
                  "log4j.rootLogger=INFO,out",
                  "log4j.appender.out=org.apache.log4j.ConsoleAppender",
                  "log4j.appender.out.layout=org.apache.log4j.SimpleLayout"));
      printed =
          jvm.run(
              "org.apache.pig.Main",
              "-Dpig.temp.dir=" + folder.resolve("pig"),
              "-Dpig.jobcontrol.sleep=100",
              "-4",
              logging.toString(),
              "-x",
              "mapreduce",
              file.toString());
    } else {
      // Hive looks for this file, even where it starts no process.
      Files.write(Files.createDirectories(folder.resolve("bin")).resolve("hadoop"), new byte[0]);
      jvm.builder.environment().put("HADOOP_HOME", folder.toString());
      printed = jvm.run(HiveSession.class.getName(), file.toString());
    }
    assertEquals(0, jvm.exitCode, printed);
    return isPig ? printed : new String(Files.readAllBytes(log), UTF_8);
  }

  private static List<String> read(Path output) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String part : new TreeSet<>(Arrays.asList(output.toFile().list()))) {
      if (!part.matches("[._].*")) {
        lines.addAll(Files.readAllLines(output.resolve(part)));
      }
    }
    if (output.toString().endsWith("unordered")) {
      Collections.sort(lines);
    }
    return lines;
  }
}
