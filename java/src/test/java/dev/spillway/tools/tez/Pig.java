package dev.spillway.tools.tez;

import dev.spillway.rig.Jars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.Main;

/** Pig's scripts, and its command line. */
final class Pig {
  private static final String LOAD =
      "sales = LOAD '"
          + Tables.SALES
          + "' AS (id:long, customer:long, item:int, shop:int, day:chararray, quantity:int,"
          + " price:double, status:chararray, city:chararray);\n"
          + "customers = LOAD '"
          + Tables.CUSTOMERS
          + "' AS (customer:long, name:chararray, email:chararray, city:chararray,"
          + " segment:chararray);\n";

  /**
   * Pig makes one DAG of these, in which a task has many sorted outputs. Where a query names no
   * parallelism, Pig changes it while the DAG runs.
   */
  static final List<Query> QUERIES =
      Arrays.asList(
          stored("join", "JOIN sales BY customer LEFT OUTER, customers BY customer PARALLEL 2", 1),
          stored(
              "combined",
              "FOREACH (GROUP sales BY (city, status) PARALLEL 2) GENERATE FLATTEN(group),"
                  + " COUNT_STAR(sales), SUM(sales.quantity)",
              0,
              1),
          stored("order", "ORDER sales BY city, price DESC PARALLEL 3", 8, 6),
          stored("distinct", "DISTINCT (FOREACH sales GENERATE shop, status) PARALLEL 2", 0, 1),
          stored(
              "nested",
              "FOREACH (GROUP sales BY city PARALLEL 2) { sorted = ORDER sales BY day DESC, price;"
                  + " GENERATE FLATTEN(sorted); }",
              8,
              4,
              6),
          stored(
              "skewed",
              "JOIN sales BY (long) item, customers BY customer USING 'skewed' PARALLEL 3"),
          new Query(
              "chain",
              "joined = JOIN sales BY customer, customers BY customer; totals = FOREACH (GROUP"
                  + " joined BY (segment, item)) GENERATE FLATTEN(group), SUM(joined.quantity) AS"
                  + " total; STORE (ORDER totals BY total DESC) INTO 'OUT'",
              2));

  private Pig() {}

  private static Query stored(String name, String relation, int... sortedColumns) {
    return new Query(name, "result = " + relation + "; STORE result INTO 'OUT'", sortedColumns);
  }

  /** Runs the script on the shop's tables, with the settings in pig.properties. */
  static void run(Gateway gateway, Configuration settings, String script)
      throws IOException, InterruptedException {
    // Pig would ask YARN for the -1 MB that are Hadoop 3's default.
    List<String> properties =
        new ArrayList<>(
            Arrays.asList("mapreduce.map.memory.mb=1024", "mapreduce.reduce.memory.mb=1024"));
    settings.forEach(setting -> properties.add(setting.toString()));
    Files.write(gateway.site.resolve("pig.properties"), properties);
    Path file = Files.write(gateway.jvm.folder.resolve("script.pig"), Arrays.asList(LOAD, script));
    gateway.run(Main.class.getName(), "-x", "tez", file.toString());
  }

  /**
   * The jar of Pig 0.18.0 on Maven Central names a relocated RoaringBitmap that it does not hold,
   * in the list of libraries that every job ships. This copy names Tez's there instead. Only Bloom
   * joins call that library, and they remain broken.
   */
  static void mendJar(Gateway gateway) throws IOException {
    Path jar = Jars.of(Main.class);
    Map<String, String> entries = Jars.read(jar);
    String bitmap = "org/roaringbitmap/RoaringBitmap";
    entries.compute(
        "org/apache/pig/impl/util/JarManager$DefaultPigPackages.class",
        (name, bytes) -> bytes.replace(constant("org/apache/pig/" + bitmap), constant(bitmap)));
    Path mended = Jars.write(gateway.jvm.folder.resolve("pig.jar"), entries);
    gateway.jvm.classPath = gateway.jvm.classPath.replace(jar.toString(), mended.toString());
  }

  /** A short name as a class file holds it. */
  private static String constant(String name) {
    return "\0" + (char) name.length() + name;
  }
}
