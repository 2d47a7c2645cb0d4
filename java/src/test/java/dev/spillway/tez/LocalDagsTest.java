package dev.spillway.tez;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.SpillwayTezScheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.tez.client.TezClient;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.dag.api.client.StatusGetOpts;
import org.apache.tez.examples.OrderedWordCount;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whole DAGs on local Tez. */
@Timeout(180)
class LocalDagsTest {
  @TempDir Path folder;

  private final TezConfiguration conf = new TezConfiguration(false);
  private TezCounters counters;

  @Test
  void orderedWordCountIsStocksWithEitherEndOrBoth() throws Exception {
    Random random = new Random(1);
    Files.createDirectory(folder.resolve("in"));
    for (int file = 0; file < 3; file++) {
      List<String> words = new ArrayList<>();
      while (words.size() < 20_000) {
        words.add("word" + random.nextInt(1 + random.nextInt(3000)));
      }
      Files.write(folder.resolve("in/" + file), words);
    }
    conf.setBoolean(TezConfiguration.TEZ_LOCAL_MODE, true);
    conf.setBoolean(TezConfiguration.TEZ_LOCAL_MODE_WITHOUT_NETWORK, true);
    conf.set(TezConfiguration.TEZ_AM_STAGING_DIR, folder.resolve("staging").toString());
    conf.setInt(TezConfiguration.TEZ_DAG_STATUS_POLLINTERVAL_MS, 50);
    conf.setInt("tez.runtime.io.sort.mb", 10);
    TezClient session = TezClient.create("test", conf, true);
    session.start();
    try {
      List<String> stocks = count(session, null);
      assertTrue(stocks.size() > 2000);
      assertEquals("0 0", nativeEnds());
      assertEquals(stocks, count(session, ""));
      assertEquals("5 3", nativeEnds());
      assertEquals(stocks, count(session, "spillway.tez.input"));
      assertEquals("5 0", nativeEnds());
      assertEquals(stocks, count(session, "spillway.tez.output"));
      assertEquals("0 3", nativeEnds());
    } finally {
      session.stop();
    }
  }

  private String nativeEnds() {
    return counters.findCounter("Spillway", "NATIVE_TASKS").getValue()
        + " "
        + counters.findCounter("Spillway", "NATIVE_REDUCES").getValue();
  }

  /** Runs on stock if {@code switchedOff} is null. Returns the counts in order, and all lines. */
  private List<String> count(TezClient session, String switchedOff) throws Exception {
    Path out = folder.resolve("out");
    FileUtil.fullyDelete(out.toFile());
    DAG dag =
        OrderedWordCount.createDAG(
            conf, folder + "/in", out + "", 2, true, true, "" + switchedOff + "dag");
    if (switchedOff != null) {
      String scheduler = SpillwayTezScheduler.Controlled.class.getName();
      dag.setConf(TezConfiguration.TEZ_AM_DAG_SCHEDULER_CLASS, scheduler);
      dag.setConf("spillway.fallback", "false");
    }
    if (switchedOff != null && !switchedOff.isEmpty()) {
      dag.setConf(switchedOff, "false");
    }
    DAGStatus status =
        session
            .submitDAG(dag)
            .waitForCompletionWithStatusUpdates(Collections.singleton(StatusGetOpts.GET_COUNTERS));
    assertEquals(DAGStatus.State.SUCCEEDED, status.getState(), status.getDiagnostics().toString());
    counters = status.getDAGCounters();
    List<String> found = new ArrayList<>();
    try (Stream<Path> files = Files.list(out)) {
      Path part = files.filter(file -> file.toString().contains("/part-")).findAny().get();
      Files.readAllLines(part).forEach(line -> found.add(line.split("\t")[1]));
      Files.readAllLines(part).stream().sorted().forEach(found::add);
    }
    return found;
  }
}
