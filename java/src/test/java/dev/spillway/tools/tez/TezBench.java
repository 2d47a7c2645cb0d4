package dev.spillway.tools.tez;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.TezCluster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.mapreduce.grouper.TezSplitGrouper;

/**
 * {@code scripts/bench --tez}: stock and Spillway take turns on each query. Each trial has a new
 * session, whose tasks run one after another in one container of 1 GB.
 */
public final class TezBench {
  private static final String STOCK = "stock";
  private static final String SPILLWAY = "Spillway";
  private static final Path RUNS = new Path("/runs");

  private final Set<Query> queries = new LinkedHashSet<>();
  private final List<String> sides = new ArrayList<>(Arrays.asList(STOCK, SPILLWAY));
  private final Map<Path, List<FinishedDag>> trials = new HashMap<>();
  private final Map<Query, String> digests = new HashMap<>();
  private String javaOptions = "";
  private int rounds = 1;
  private int rows = 6_000_000;
  private TezCluster cluster;
  private Gateway gateway;

  private TezBench() {}

  public static void main(String[] arguments) {
    TezBench bench = new TezBench();
    try {
      bench.parse(Arrays.asList(arguments).iterator());
    } catch (IllegalArgumentException wrong) {
      System.err.println("bench: " + wrong.getMessage() + " (see --help)");
      System.exit(2);
    }
    try (EmbeddedCluster yarn = EmbeddedCluster.forTez()) {
      bench.prepare(new TezCluster(yarn));
      for (int round = 1; round <= bench.rounds; round++) {
        bench.runRound(round);
      }
      bench.report();
    } catch (Exception | Error failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private void parse(Iterator<String> arguments) {
    Map<String, Query> known = new LinkedHashMap<>();
    Hive.TIMED.forEach(query -> known.put(query.name, query));
    known.put(WordCount.QUERY.name, WordCount.QUERY);
    while (arguments.hasNext()) {
      String argument = arguments.next();
      if (argument.equals("--rounds")) {
        rounds = number(argument, arguments, 1);
      } else if (argument.equals("--rows")) {
        rows = number(argument, arguments, 10_000);
      } else if (argument.equals("--alone")) {
        sides.remove(STOCK);
      } else if (argument.equals("--java-option")) {
        require(arguments.hasNext(), "--java-option needs a value");
        javaOptions += " " + arguments.next();
      } else {
        require(known.containsKey(argument), "no query " + argument + " among " + known.keySet());
        queries.add(known.get(argument));
      }
    }
    if (queries.isEmpty()) {
      queries.addAll(known.values());
    }
  }

  private static int number(String option, Iterator<String> arguments, int least) {
    String value = arguments.hasNext() ? arguments.next() : "";
    require(
        value.matches("[0-9]{1,8}") && Integer.parseInt(value) >= least,
        option + " takes a whole number from " + least + " to 99999999");
    return Integer.parseInt(value);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private void prepare(TezCluster started) throws Exception {
    cluster = started;
    TezConfiguration conf = cluster.clientConf();
    TezCluster.leaveRoomForOneTask(conf);
    // The one container gets as many tasks as ten would at Tez's default of 1.7 each.
    conf.setInt(TezSplitGrouper.TEZ_GROUPING_SPLIT_WAVES, 17);
    gateway = new Gateway(conf);
    Tables tables = new Tables(cluster.fileSystem(), false);
    if (queries.contains(WordCount.QUERY)) {
      tables.writeWords(rows / 6 * 25);
    }
    if (queries.stream().anyMatch(Hive.TIMED::contains)) {
      tables.writeShop(rows);
      Hive.run(gateway, new Configuration(false), Arrays.asList(Hive.LOAD));
    }
  }

  private static Path folder(Query query, String side) {
    return new Path(RUNS, query.name + "-" + side);
  }

  private Configuration settings(Query query, String side) {
    Configuration settings = FinishedDag.recordedIn(folder(query, side));
    settings.set(
        TezConfiguration.TEZ_TASK_LAUNCH_CLUSTER_DEFAULT_CMD_OPTS,
        TezConfiguration.TEZ_TASK_LAUNCH_CLUSTER_DEFAULT_CMD_OPTS_DEFAULT
            + javaOptions.replace("@TRIAL@", folder(query, side).getName()));
    return side.equals(SPILLWAY) ? cluster.withSpillway(settings) : settings;
  }

  private void runRound(int round) throws Exception {
    System.err.println("Round " + round + " of " + rounds + " has begun");
    // Hive is slow to start, so one server runs all of a round's sessions.
    List<String> sessions = new ArrayList<>();
    for (Query query : queries) {
      for (String side : sides) {
        if (query == WordCount.QUERY) {
          WordCount.run(gateway, settings(query, side), folder(query, side));
        } else {
          sessions.add(Hive.set(settings(query, side)) + query.script(folder(query, side)));
        }
      }
    }
    if (!sessions.isEmpty()) {
      Hive.run(gateway, new Configuration(false), sessions);
    }
    for (Query query : queries) {
      for (String side : sides) {
        record(query, side);
      }
    }
    cluster.fileSystem().delete(RUNS, true);
  }

  private void record(Query query, String side) throws Exception {
    Path folder = folder(query, side);
    String name = query.name + ", " + side;
    List<FinishedDag> dags = FinishedDag.of(gateway.conf, folder);
    assertEquals(1, dags.size(), name + ": DAGs");
    FinishedDag dag = dags.get(0);
    dag.assertNative(side.equals(SPILLWAY));
    String digest = query.digest(gateway.conf, folder);
    assertEquals(digests.computeIfAbsent(query, first -> digest), digest, name);
    trials.computeIfAbsent(folder, first -> new ArrayList<>()).add(dag);
    System.err.printf(
        "%s: %.1f s, %.1f s of CPU, %.1f s paused for garbage, %d tasks%n",
        name,
        dag.wallSeconds(),
        dag.cpuSeconds(),
        dag.counter("GC_TIME_MILLIS") / 1e3,
        dag.counter("NUM_SUCCEEDED_TASKS"));
  }

  private double median(Query query, String side, ToDoubleFunction<FinishedDag> measure) {
    double[] sorted =
        trials.get(folder(query, side)).stream().mapToDouble(measure).sorted().toArray();
    return (sorted[(rounds - 1) / 2] + sorted[rounds / 2]) / 2;
  }

  private double speedup(Query query, ToDoubleFunction<FinishedDag> measure) {
    return median(query, STOCK, measure) / median(query, SPILLWAY, measure);
  }

  private String cells(Query query, ToDoubleFunction<FinishedDag> measure) {
    return String.format(
        Locale.ROOT,
        "%.1f | %.1f | %.2fx",
        median(query, STOCK, measure),
        median(query, SPILLWAY, measure),
        speedup(query, measure));
  }

  private static double geometricMean(List<Double> ratios) {
    return Math.exp(ratios.stream().mapToDouble(Math::log).average().getAsDouble());
  }

  private void report() {
    if (!sides.contains(STOCK)) {
      return;
    }
    System.out.println(
        "| Query | Task CPU: stock, s | Spillway, s | vs stock | Wall: stock, s | Spillway, s | vs"
            + " stock |\n"
            + "|---|--:|--:|--:|--:|--:|--:|");
    List<Double> cpu = new ArrayList<>();
    List<Double> wall = new ArrayList<>();
    for (Query query : queries) {
      System.out.printf(
          "| `%s` | %s | %s |%n",
          query.name,
          cells(query, FinishedDag::cpuSeconds),
          cells(query, FinishedDag::wallSeconds));
      if (query != WordCount.QUERY) {
        cpu.add(speedup(query, FinishedDag::cpuSeconds));
        wall.add(speedup(query, FinishedDag::wallSeconds));
      }
    }
    if (!cpu.isEmpty()) {
      System.out.printf(
          Locale.ROOT,
          "%nGeometric mean of %d Hive queries: %.2fx in task CPU time, %.2fx in wall time.%n",
          cpu.size(),
          geometricMean(cpu),
          geometricMean(wall));
    }
  }
}
