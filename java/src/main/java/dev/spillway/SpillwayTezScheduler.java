package dev.spillway;

import dev.spillway.internal.tez.SortedEdges;
import java.io.IOException;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrder;
import org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrderControlled;

/**
 * Tez's default scheduler, which also gives a DAG's sorted edges to {@link SpillwayTezOutput} and
 * {@link SpillwayTezInput}. Name this class in {@code tez.am.dag.scheduler.class}.
 */
@SuppressWarnings("rawtypes")
public class SpillwayTezScheduler extends DAGSchedulerNaturalOrder {
  /** Tez makes one for each DAG, before any of its tasks. */
  public SpillwayTezScheduler(DAG dag, EventHandler events) throws IOException {
    super(dag, events);
    takeEdges(dag);
  }

  private static void takeEdges(DAG dag) throws IOException {
    // Names, since loading the classes would need a release of Tez that they fit.
    SortedEdges.take(dag, "dev.spillway.SpillwayTezOutput", "dev.spillway.SpillwayTezInput");
  }

  /** The same for those who use Tez's {@code DAGSchedulerNaturalOrderControlled}. */
  public static class Controlled extends DAGSchedulerNaturalOrderControlled {
    /** Tez makes one for each DAG, before any of its tasks. */
    public Controlled(DAG dag, EventHandler events) throws IOException {
      super(dag, events);
      takeEdges(dag);
    }
  }
}
