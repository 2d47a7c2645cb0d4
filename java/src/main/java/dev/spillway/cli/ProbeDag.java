package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.tez.client.TezClient;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.Edge;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.TezException;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.dag.api.client.StatusGetOpts;
import org.apache.tez.runtime.library.conf.OrderedPartitionedKVEdgeConfig;
import org.apache.tez.runtime.library.partitioner.HashPartitioner;
import org.apache.tez.runtime.library.processor.SleepProcessor;

/**
 * The small DAG of {@code doctor --cluster}: two tasks and a sorted edge. It brings no class of its
 * own, so it shows what the user's settings alone give.
 */
final class ProbeDag {
  private ProbeDag() {}

  /** Returns what went wrong, or nothing if Spillway ran. */
  static Optional<String> run(Configuration users, int timeoutSeconds)
      throws IOException, InterruptedException {
    TezConfiguration conf = new TezConfiguration(users);
    conf.set(Settings.COUNTERS, "true");
    conf.setBoolean(Settings.FALLBACK, false);
    conf.setInt(TezConfiguration.TEZ_AM_MAX_APP_ATTEMPTS, 1);
    conf.setInt(TezConfiguration.TEZ_AM_TASK_MAX_FAILED_ATTEMPTS, 1);
    // Only a session's start returns before YARN has found room for the application master.
    TezClient client = TezClient.create("spillway doctor", conf, true);
    try {
      try {
        client.start();
        Terminal.progress(
            "  waiting up to " + timeoutSeconds + " s for " + client.getAppMasterApplicationId());
        return await(client, conf, timeoutSeconds);
      } finally {
        client.stop();
      }
    } catch (TezException | RuntimeException failure) {
      return Optional.of("doctor's DAG has failed: " + ProbeJob.firstLine(failure.toString()));
    }
  }

  private static Optional<String> await(TezClient client, Configuration conf, int timeoutSeconds)
      throws IOException, InterruptedException, TezException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
    DAGStatus status = null;
    if (client.waitTillReady(timeoutSeconds, TimeUnit.SECONDS)) {
      DAGClient dag = client.submitDAG(dag(conf));
      do {
        status = dag.getDAGStatus(EnumSet.of(StatusGetOpts.GET_COUNTERS), ProbeJob.POLL_MILLIS);
      } while (!status.isCompleted() && System.nanoTime() - deadline < 0);
    }
    if (status == null || !status.isCompleted()) {
      return Optional.of(
          "doctor's DAG had not ended after " + timeoutSeconds + " s, so doctor killed it");
    } else if (status.getState() != DAGStatus.State.SUCCEEDED) {
      return Optional.of("doctor's DAG has failed: " + cause(status));
    }
    CounterGroup ours = status.getDAGCounters().getGroup("Spillway");
    long natives =
        ours.findCounter(JobRecord.Field.NATIVE_TASKS.name()).getValue()
            + ours.findCounter(JobRecord.Field.NATIVE_REDUCES.name()).getValue();
    return natives > 0
        ? Optional.empty()
        : Optional.of("doctor's DAG ran on stock; its application master's log gives the reason");
  }

  private static String cause(DAGStatus status) {
    return ProbeJob.firstLine(String.join(" ", status.getDiagnostics()));
  }

  private static DAG dag(Configuration conf) {
    Vertex from =
        Vertex.create("from", ProcessorDescriptor.create(SleepProcessor.class.getName()), 1);
    Vertex to = Vertex.create("to", ProcessorDescriptor.create(SleepProcessor.class.getName()), 1);
    OrderedPartitionedKVEdgeConfig edge =
        OrderedPartitionedKVEdgeConfig.newBuilder(
                Text.class.getName(), Text.class.getName(), HashPartitioner.class.getName())
            .setFromConfiguration(conf)
            .build();
    return DAG.create("spillway doctor")
        .addVertex(from)
        .addVertex(to)
        .addEdge(Edge.create(from, to, edge.createDefaultEdgeProperty()));
  }
}
