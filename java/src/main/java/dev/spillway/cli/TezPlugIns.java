package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** The schedulers that decide whether a DAG gets Spillway. This class loads without Tez. */
final class TezPlugIns {
  static final String SITE_FILE = "tez-site.xml";
  static final String SCHEDULER = "tez.am.dag.scheduler.class";
  static final String LOCAL_MODE = "dev.spillway.SpillwayTezLocalMode";

  /** Each of ours extends the one of Tez's that has the same place. Tez's default comes first. */
  static final List<String> STOCK_SCHEDULERS =
      Arrays.asList(
          "org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrder",
          "org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrderControlled");

  static final List<String> OUR_SCHEDULERS =
      Arrays.asList(
          "dev.spillway.SpillwayTezScheduler", "dev.spillway.SpillwayTezScheduler$Controlled");

  private TezPlugIns() {}

  /** No class that uses Tez may be loaded unless this holds. */
  static boolean isTezPresent() {
    return TezPlugIns.class.getResource("/org/apache/tez/client/TezClient.class") != null;
  }

  /** Tez does not trim this value. */
  static String scheduler(Configuration conf) {
    return conf.get(SCHEDULER, STOCK_SCHEDULERS.get(0));
  }

  /** The scheduler of the {@code wanted} ones that schedules alike, or null if there is none. */
  static String counterpart(String scheduler, List<String> wanted) {
    int place = Math.max(STOCK_SCHEDULERS.indexOf(scheduler), OUR_SCHEDULERS.indexOf(scheduler));
    return place < 0 ? null : wanted.get(place);
  }

  /** Leaves a DAG that has a scheduler of its own as it is. */
  static void switchTo(Sides sides, Configuration dag) {
    String scheduler =
        counterpart(scheduler(dag), sides == Sides.NONE ? STOCK_SCHEDULERS : OUR_SCHEDULERS);
    if (scheduler == null) {
      return;
    }
    dag.set(SCHEDULER, scheduler);
    if (!sides.hasMap) {
      dag.setBoolean(Settings.TEZ_OUTPUT, false);
    }
    if (!sides.hasReduce) {
      dag.setBoolean(Settings.TEZ_INPUT, false);
    }
  }
}
