package dev.spillway.tools.tez;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.runtime.library.output.OrderedPartitionedKVOutput;
import org.codehaus.jettison.json.JSONArray;
import org.codehaus.jettison.json.JSONException;
import org.codehaus.jettison.json.JSONObject;

/** A DAG as Tez's history file tells of it, which is the same whichever tool submitted it. */
final class FinishedDag {
  private static final int PATIENCE_MILLIS = 60_000;

  private final Map<String, String> vertexNames = new HashMap<>();
  private final Map<String, Integer> tasks = new HashMap<>();
  private final Map<String, Long> counters = new HashMap<>();
  private final JSONObject plan;
  private long millis;

  private FinishedDag(JSONObject plan) {
    this.plan = plan;
  }

  /** New settings, under which Tez writes its history where {@link #of} reads it. */
  static Configuration recordedIn(Path run) {
    Configuration settings = new Configuration(false);
    settings.set(TezConfiguration.TEZ_SIMPLE_HISTORY_LOGGING_DIR, run + "/history");
    return settings;
  }

  /** The DAGs of the one session that was recorded in the folder, in their order. */
  static List<FinishedDag> of(Configuration conf, Path run)
      throws IOException, InterruptedException, JSONException {
    DistributedFileSystem files = (DistributedFileSystem) run.getFileSystem(conf);
    FileStatus[] sessions = files.listStatus(new Path(run, "history"));
    assertEquals(1, sessions.length, "application masters of " + run);
    Path history = sessions[0].getPath();
    // The application master outlives its client.
    for (int waited = 0; !files.isFileClosed(history); waited += 100) {
      assertTrue(waited < PATIENCE_MILLIS, history + " is still open");
      Thread.sleep(100);
    }
    List<FinishedDag> dags = new ArrayList<>();
    for (String line : DFSTestUtil.readFile(files, history).split("\u0001\n")) {
      JSONObject entry = new JSONObject(line);
      if (entry.has("events")) {
        String type = entry.getJSONArray("events").getJSONObject(0).getString("eventtype");
        JSONObject facts = entry.optJSONObject("otherinfo");
        if (type.equals("DAG_SUBMITTED")) {
          dags.add(new FinishedDag(facts.getJSONObject("dagPlan")));
        } else if (!dags.isEmpty()) {
          dags.get(dags.size() - 1).note(type, entry.getString("entity"), facts);
        }
      }
    }
    assertFalse(dags.isEmpty(), history + " has no DAG");
    return dags;
  }

  private void note(String type, String entity, JSONObject facts) throws JSONException {
    if (type.equals("VERTEX_INITIALIZED")) {
      vertexNames.put(entity, facts.getString("vertexName"));
    } else if (type.equals("VERTEX_FINISHED")) {
      tasks.put(vertexNames.get(entity), facts.getInt("numSucceededTasks"));
    } else if (type.equals("DAG_FINISHED")) {
      assertEquals("SUCCEEDED", facts.getString("status"), facts.getString("diagnostics"));
      millis = facts.getLong("timeTaken");
      for (JSONObject group : objects(facts.getJSONObject("counters"), "counterGroups")) {
        for (JSONObject counter : objects(group, "counters")) {
          counters.put(counter.getString("counterName"), counter.getLong("counterValue"));
        }
      }
    }
  }

  private static List<JSONObject> objects(JSONObject parent, String name) throws JSONException {
    List<JSONObject> objects = new ArrayList<>();
    JSONArray array = parent.optJSONArray(name);
    for (int at = 0; array != null && at < array.length(); at++) {
      objects.add(array.getJSONObject(at));
    }
    return objects;
  }

  long counter(String name) {
    return counters.getOrDefault(name, 0L);
  }

  /** From the DAG's start to its end, which leaves out the start of the application master. */
  double wallSeconds() {
    return millis / 1e3;
  }

  /**
   * Each task counts what its whole JVM used while it ran, with the compiler and the garbage
   * collector. Tez subtracts what a reused JVM had used before.
   */
  double cpuSeconds() {
    return counter("CPU_MILLISECONDS") / 1e3;
  }

  /** Asserts that both ends of every sorted edge ran natively in every task, or that none did. */
  void assertNative(boolean isExpected) throws JSONException {
    String name = plan.getString("dagName");
    int outputs = 0;
    int inputs = 0;
    for (JSONObject edge : objects(plan, "edges")) {
      if (edge.getString("edgeSourceClass").equals(OrderedPartitionedKVOutput.class.getName())) {
        outputs += tasks.get(edge.getString("inputVertexName"));
        inputs += tasks.get(edge.getString("outputVertexName"));
      }
    }
    assertTrue(outputs > 0 && inputs > 0, name + " has no sorted edge");
    assertEquals(isExpected ? outputs : 0, counter("NATIVE_TASKS"), name + ": native outputs");
    assertEquals(isExpected ? inputs : 0, counter("NATIVE_REDUCES"), name + ": native inputs");
    for (String none :
        "FALLBACK_TASKS FALLBACK_REDUCES JAVA_ORDER_TASKS NUM_FAILED_TASKS SHUFFLE_BYTES_DISK_DIRECT"
            .split(" ")) {
      assertEquals(0, counter(none), name + ": " + none);
    }
  }
}
