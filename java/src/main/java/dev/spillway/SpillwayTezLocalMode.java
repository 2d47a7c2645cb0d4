package dev.spillway;

import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.util.TezMxBeanResourceCalculator;

/**
 * Switches Spillway on in Tez's local mode. Name this class in {@code
 * tez.task.resource.calculator.process-tree.class}.
 *
 * <p>That mode overwrites the setting of the scheduler. The application master then shows its
 * settings to its resource calculator, and this one, which is otherwise Tez's own, writes it again.
 */
public final class SpillwayTezLocalMode extends TezMxBeanResourceCalculator {
  /** Tez makes one for its application master, and one for each task. */
  public SpillwayTezLocalMode(String process) {
    super(process);
  }

  @Override
  public void setConf(Configuration conf) {
    super.setConf(conf);
    if (conf != null && conf.getBoolean(TezConfiguration.TEZ_LOCAL_MODE, false)) {
      conf.set(
          TezConfiguration.TEZ_AM_DAG_SCHEDULER_CLASS,
          SpillwayTezScheduler.Controlled.class.getName());
    }
  }
}
