package dev.spillway.rig;

import com.google.common.collect.HashMultimap;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.util.AuxiliaryServiceHelper;
import org.apache.tez.common.TezCommonUtils;
import org.apache.tez.common.TezSharedExecutor;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.records.TezDAGID;
import org.apache.tez.dag.records.TezTaskAttemptID;
import org.apache.tez.dag.records.TezTaskID;
import org.apache.tez.dag.records.TezVertexID;
import org.apache.tez.hadoop.shim.DefaultHadoopShim;
import org.apache.tez.runtime.LogicalIOProcessorRuntimeTask;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.TaskFailureType;
import org.apache.tez.runtime.api.impl.EventMetaData;
import org.apache.tez.runtime.api.impl.ExecutionContextImpl;
import org.apache.tez.runtime.api.impl.InputSpec;
import org.apache.tez.runtime.api.impl.OutputSpec;
import org.apache.tez.runtime.api.impl.TaskSpec;
import org.apache.tez.runtime.api.impl.TezEvent;
import org.apache.tez.runtime.api.impl.TezUmbilical;
import org.apache.tez.runtime.common.objectregistry.ObjectRegistryImpl;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/** One task in Tez's own runtime, with no master. The test stands in for its processor. */
public final class TezTask implements AutoCloseable, TezUmbilical {
  static final String HOST = "localhost";

  private static final String SERVICE = "mapreduce_shuffle";
  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final TezSharedExecutor EXECUTORS =
      new TezSharedExecutor(new Configuration(false));

  public final LogicalIOProcessorRuntimeTask runtime;

  /** What it has told the master. */
  public final List<Event> events = new CopyOnWriteArrayList<>();

  public volatile Throwable failure;

  /** Its node's shuffle service is at {@code port}. */
  public TezTask(
      Configuration conf, Path folder, int port, List<InputSpec> inputs, List<OutputSpec> outputs)
      throws Exception {
    TezVertexID vertex =
        TezVertexID.getInstance(TezDAGID.getInstance(ApplicationId.newInstance(1, 1), 1), 0);
    TezTaskAttemptID id =
        TezTaskAttemptID.getInstance(TezTaskID.getInstance(vertex, NUMBERS.incrementAndGet()), 0);
    ProcessorDescriptor processor = ProcessorDescriptor.create(Idle.class.getName());
    Map<String, String> environment = new HashMap<>();
    AuxiliaryServiceHelper.setServiceDataIntoEnv(
        SERVICE, ByteBuffer.allocate(Integer.BYTES).putInt(0, port), environment);
    ByteBuffer token =
        TezCommonUtils.serializeServiceData(
            new Token<>(new byte[0], ShuffleServer.SECRET.getEncoded(), new Text(), new Text()));
    runtime =
        new LogicalIOProcessorRuntimeTask(
            new TaskSpec(
                id,
                "dag",
                "vertex",
                1,
                processor,
                new ArrayList<>(inputs),
                new ArrayList<>(outputs),
                null,
                null),
            0,
            conf,
            new String[] {folder.toString()},
            this,
            Collections.singletonMap(SERVICE, token),
            environment,
            HashMultimap.create(),
            new ObjectRegistryImpl(),
            "",
            new ExecutionContextImpl(HOST),
            Runtime.getRuntime().maxMemory(),
            false,
            new DefaultHadoopShim(),
            EXECUTORS);
    try {
      runtime.initialize();
    } catch (Exception refused) {
      close();
      throw refused;
    }
  }

  /** Closes its inputs and outputs, as after a processor that has succeeded. */
  public void succeed() throws Exception {
    runtime.run();
    // Tez prints a line to each stream here, which is meant for a container's log.
    PrintStream out = System.out;
    PrintStream err = System.err;
    System.setOut(new PrintStream(new IOUtils.NullOutputStream()));
    System.setErr(System.out);
    try {
      runtime.close();
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
  }

  public long counter(Enum<?> name) {
    return runtime.getCounters().findCounter(name).getValue();
  }

  public long spillwayCounter(String name) {
    return runtime.getCounters().findCounter("Spillway", name).getValue();
  }

  @Override
  public void addEvents(Collection<TezEvent> sent) {
    sent.forEach(event -> events.add(event.getEvent()));
  }

  @Override
  public void signalFailure(
      TezTaskAttemptID id, TaskFailureType type, Throwable cause, String text, EventMetaData from) {
    failure = cause;
  }

  @Override
  public void signalKillSelf(
      TezTaskAttemptID id, Throwable cause, String text, EventMetaData from) {
    failure = cause;
  }

  @Override
  public boolean canCommit(TezTaskAttemptID id) {
    return true;
  }

  /** What Tez does after every task. */
  @Override
  public void close() throws IOException {
    try {
      runtime.cleanup();
    } catch (InterruptedException interrupt) {
      throw new IOException(interrupt);
    } finally {
      // Tez interrupts a thread whose task has not succeeded, and then gives that thread up.
      Thread.interrupted();
    }
  }

  public static final class Idle extends SimpleProcessor {
    public Idle(ProcessorContext context) {
      super(context);
    }

    @Override
    public void run() {}
  }
}
