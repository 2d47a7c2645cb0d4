package dev.spillway.internal.tez;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.BuildStamp;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.tez.client.TezApiVersionInfo;
import org.apache.tez.dag.api.EntityDescriptor;
import org.apache.tez.dag.api.TezConstants;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.app.dag.Vertex;
import org.apache.tez.dag.app.dag.impl.Edge;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** In the application master, renames the classes at the ends of a DAG's sorted edges. */
public final class SortedEdges {
  private static final Logger LOG = LoggerFactory.getLogger("dev.spillway.SpillwayTezScheduler");

  private static final String LIBRARY = "org.apache.tez.runtime.library.";
  private static final String OUTPUT = LIBRARY + "output.OrderedPartitionedKVOutput";
  private static final List<String> INPUTS =
      Arrays.asList(
          LIBRARY + "input.OrderedGroupedKVInput", LIBRARY + "input.OrderedGroupedInputLegacy");

  /** A remote shuffle service brings a master of its own, which renames the same classes later. */
  private static final List<String> MASTERS =
      Arrays.asList(
          "org.apache.tez.dag.app.DAGAppMaster", "org.apache.tez.dag.app.LocalDAGAppMaster");

  private SortedEdges() {}

  public static void take(DAG dag, String output, String input) throws IOException {
    for (Vertex source : dag.getVertices().values()) {
      for (Map.Entry<Vertex, Edge> edge : source.getOutputVertices().entrySet()) {
        Vertex destination = edge.getKey();
        String name = Settings.oneLine(source.getName() + " -> " + destination.getName());
        EntityDescriptor<?> from = edge.getValue().getEdgeProperty().getEdgeSource();
        EntityDescriptor<?> to = edge.getValue().getEdgeProperty().getEdgeDestination();
        // Pig sends unsorted records to a sorted input, and counts on stock's way with them.
        if (!from.getClassName().equals(OUTPUT)) {
          continue;
        }
        if (new Settings(source.getConf()).tezOutput) {
          rename(from, output, source, "output of " + name);
        }
        if (INPUTS.contains(to.getClassName()) && new Settings(destination.getConf()).tezInput) {
          rename(to, input, destination, "input of " + name);
        }
      }
    }
  }

  /** Whether this is a release whose private parts are those that Spillway uses. */
  public static boolean isServed(String release) {
    return release.matches("0\\.10\\.[1-9].*");
  }

  private static void rename(EntityDescriptor<?> end, String name, Vertex vertex, String what) {
    String obstacle = obstacle(vertex);
    try {
      if (obstacle == null) {
        Private.field(EntityDescriptor.class, "className").set(end, name);
        LOG.info("Spillway {} takes the {}", BuildStamp.RELEASE, what);
        return;
      }
    } catch (ReflectiveOperationException changed) {
      obstacle = "this build of Tez differs: " + changed;
    }
    LOG.warn("Spillway {} leaves the {} to stock: {}", BuildStamp.RELEASE, what, obstacle);
  }

  /** Why the tasks of {@code vertex} must be left alone, or null. */
  private static String obstacle(Vertex vertex) {
    String release = new TezApiVersionInfo().getVersion();
    if (!isServed(release)) {
      return "it serves Tez 0.10 from 0.10.1 on, and this is " + release;
    }
    String master = vertex.getAppContext().getAppMaster().getClass().getName();
    if (!MASTERS.contains(master)) {
      return "the application master is not Tez's own, but " + master;
    }
    // LLAP's daemons have their own class path and memory.
    String launcher = vertex.getServicePluginInfo().getContainerLauncherName();
    boolean isTezs =
        launcher.equals(TezConstants.getTezYarnServicePluginName())
            || launcher.equals(TezConstants.getTezUberServicePluginName());
    return isTezs ? null : "its tasks run in " + Settings.oneLine(launcher);
  }
}
