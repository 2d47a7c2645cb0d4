package dev.spillway;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.history.logging.impl.SimpleHistoryLoggingService;

/**
 * Switches Spillway on in Tez's local mode, if {@code tez.history.logging.service.class} names it.
 * That mode overwrites the scheduler's setting, and a history service starts late enough to write
 * it again. In all else, and on a cluster, this is Tez's default history service.
 */
@InterfaceAudience.Public
public final class SpillwayTezLocalMode extends SimpleHistoryLoggingService {
  /** Tez calls this. */
  public SpillwayTezLocalMode() {}

  @Override
  protected void serviceInit(Configuration master) throws Exception {
    if (appContext.isLocal()) {
      master.set(
          TezConfiguration.TEZ_AM_DAG_SCHEDULER_CLASS,
          "dev.spillway.SpillwayTezScheduler$Controlled");
    }
    super.serviceInit(master);
  }
}
