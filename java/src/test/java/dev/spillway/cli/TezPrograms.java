package dev.spillway.cli;

import java.io.IOException;
import java.util.EnumSet;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.tez.client.TezClient;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.dag.api.client.StatusGetOpts;
import org.apache.tez.dag.app.dag.impl.DAGSchedulerNaturalOrder;
import org.apache.tez.examples.OrderedWordCount;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;
import org.apache.tez.runtime.library.processor.SleepProcessor;

/** Users' programs for Tez. */
public final class TezPrograms {
  private TezPrograms() {}

  /** A user's own scheduler. */
  public static final class OwnScheduler extends DAGSchedulerNaturalOrder {
    public OwnScheduler(org.apache.tez.dag.app.dag.DAG dag, EventHandler<?> events) {
      super(dag, events);
    }
  }

  /** Takes the input, the output, and a kind for each DAG that it is to run in one session. */
  public static final class Session {
    public static void main(String[] arguments) throws Exception {
      TezConfiguration conf = new TezConfiguration();
      TezClient client = TezClient.create("session", conf, true);
      client.start();
      for (int at = 2; at < arguments.length; at++) {
        String kind = arguments[at];
        DAG dag = dag(kind, new TezConfiguration(conf), arguments[0], arguments[1] + "/" + kind);
        DAGClient running = client.submitDAG(dag);
        running.waitForCompletion();
        DAGStatus status = running.getDAGStatus(EnumSet.of(StatusGetOpts.GET_COUNTERS));
        System.out.println(status.getDAGCounters());
        if (status.getState() != DAGStatus.State.SUCCEEDED) {
          throw new IOException(status.toString());
        }
      }
      client.stop();
      System.exit(0);
    }

    private static DAG dag(String kind, TezConfiguration conf, String input, String output)
        throws IOException {
      if (kind.equals("unsorted")) {
        ProcessorDescriptor sleep = ProcessorDescriptor.create(SleepProcessor.class.getName());
        return DAG.create(kind).addVertex(Vertex.create("alone", sleep, 1));
      } else if (kind.equals("pipelined")) {
        conf.setBoolean(TezRuntimeConfiguration.TEZ_RUNTIME_PIPELINED_SHUFFLE_ENABLED, true);
      }
      DAG dag = OrderedWordCount.createDAG(conf, input, output, 2, false, false, kind);
      if (kind.equals("own")) {
        dag.setConf(TezPlugIns.SCHEDULER, OwnScheduler.class.getName());
      } else if (kind.equals("natural")) {
        dag.setConf(TezPlugIns.SCHEDULER, DAGSchedulerNaturalOrder.class.getName());
      }
      return dag;
    }
  }

  /** Works under the class loader that has Tez, as Hive does. */
  public static final class UnderTezsLoader {
    public static void main(String[] arguments) throws Exception {
      Thread.currentThread().setContextClassLoader(TezClient.class.getClassLoader());
      Session.main(arguments);
    }
  }

  /** Submits a word count as an application of its own, and ends without waiting for it. */
  public static final class Leaving {
    public static void main(String[] arguments) throws Exception {
      TezConfiguration conf = new TezConfiguration();
      TezClient client = TezClient.create("leaving", conf, false);
      client.start();
      client.submitDAG(
          OrderedWordCount.createDAG(conf, arguments[0], arguments[1], 1, false, false, "left"));
      System.exit(0);
    }
  }
}
