package dev.spillway.tools.tez;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.TezCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.tez.client.TezApiVersionInfo;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.mapreduce.grouper.TezSplitGrouper;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;

/**
 * {@code scripts/test --tez}: a tool's queries on stock, and again with Spillway's two settings in
 * the place where that tool's user would put them.
 */
public final class TezTools {
  private static final int ROWS = 120_000;
  private static final Path STOCK = new Path("/runs/stock");
  private static final Path OURS = new Path("/runs/ours");

  private final TezCluster cluster;
  private final Gateway gateway;
  private final Tables tables;

  private TezTools(TezCluster cluster) throws IOException {
    this.cluster = cluster;
    TezConfiguration conf = cluster.quickConf();
    TezCluster.leaveRoomForOneTask(conf);
    // With these, even small tables give each edge several producers, which spill.
    conf.setInt(TezSplitGrouper.TEZ_GROUPING_SPLIT_MIN_SIZE, 1 << 16);
    conf.setInt(TezSplitGrouper.TEZ_GROUPING_SPLIT_WAVES, 4);
    conf.setInt(TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_MB, 3);
    gateway = new Gateway(conf);
    tables = new Tables(cluster.fileSystem(), true);
  }

  /** Takes {@code hive}, {@code pig} or {@code wordcount}. */
  public static void main(String[] arguments) {
    try (EmbeddedCluster yarn = EmbeddedCluster.forTez()) {
      TezTools tools = new TezTools(new TezCluster(yarn));
      if (arguments[0].equals("hive")) {
        tools.hive();
      } else if (arguments[0].equals("pig")) {
        tools.pig();
      } else {
        tools.wordCount();
      }
    } catch (Exception | Error failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private Configuration withSpillway(Path run) {
    return cluster.withSpillway(FinishedDag.recordedIn(run));
  }

  private static String script(List<Query> queries, Path run) {
    return queries.stream().map(query -> query.script(run)).collect(Collectors.joining());
  }

  private void hive() throws Exception {
    tables.writeShop(ROWS);
    List<Query> queries = new ArrayList<>(Hive.TIMED);
    queries.addAll(Hive.UNTIMED);
    String severalReducers = "SET hive.exec.reducers.bytes.per.reducer=4000000;";
    Path session = new Path("/runs/session");
    List<Query> first = queries.subList(0, 1);
    Hive.run(
        gateway,
        new Configuration(false),
        Arrays.asList(
            Hive.LOAD,
            severalReducers + Hive.set(FinishedDag.recordedIn(STOCK)) + script(queries, STOCK),
            severalReducers + Hive.set(withSpillway(session)) + script(first, session)));
    compare("Hive, by SET", first, session);
    Hive.run(gateway, withSpillway(OURS), singletonList(severalReducers + script(queries, OURS)));
    compare("Hive, by hive-site.xml", queries, OURS);
  }

  private void pig() throws Exception {
    tables.writeShop(ROWS);
    Pig.mendJar(gateway);
    // Stock fails if a join's inputs leave its output less than 1 MB of what it asked for.
    String sizes = "SET tez.runtime.io.sort.mb 6; SET pig.maxCombinedSplitSize 8000000;\n";
    Pig.run(gateway, FinishedDag.recordedIn(STOCK), sizes + script(Pig.QUERIES, STOCK));
    Pig.run(gateway, withSpillway(OURS), sizes + script(Pig.QUERIES, OURS));
    compare("Pig, by pig.properties", Pig.QUERIES, OURS);
  }

  private void wordCount() throws Exception {
    tables.writeWords(5 * ROWS);
    WordCount.run(gateway, FinishedDag.recordedIn(STOCK), STOCK);
    WordCount.run(gateway, withSpillway(OURS), OURS);
    String release = new TezApiVersionInfo().getVersion();
    compare("Tez " + release + ", by tez-site.xml", singletonList(WordCount.QUERY), OURS);
  }

  private void compare(String title, List<Query> queries, Path run) throws Exception {
    for (Query query : queries) {
      assertEquals(
          query.digest(gateway.conf, STOCK),
          query.digest(gateway.conf, run),
          title + ": " + query.name);
    }
    for (FinishedDag dag : FinishedDag.of(gateway.conf, STOCK)) {
      dag.assertNative(false);
    }
    long outputs = 0;
    long inputs = 0;
    for (FinishedDag dag : FinishedDag.of(gateway.conf, run)) {
      dag.assertNative(true);
      outputs += dag.counter("NATIVE_TASKS");
      inputs += dag.counter("NATIVE_REDUCES");
    }
    System.out.printf(
        "%s: the results of %s are stock's; all %d sorted outputs and %d inputs ran natively%n",
        title, queries, outputs, inputs);
  }
}
