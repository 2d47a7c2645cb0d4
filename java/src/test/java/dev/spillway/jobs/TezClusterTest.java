package dev.spillway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.tez.dag.library.vertexmanager.ShuffleVertexManager.TEZ_SHUFFLE_VERTEX_MANAGER_DESIRED_TASK_INPUT_SIZE;
import static org.apache.tez.dag.library.vertexmanager.ShuffleVertexManager.TEZ_SHUFFLE_VERTEX_MANAGER_ENABLE_AUTO_PARALLEL;
import static org.apache.tez.dag.library.vertexmanager.ShuffleVertexManager.TEZ_SHUFFLE_VERTEX_MANAGER_MAX_SRC_FRACTION;
import static org.apache.tez.dag.library.vertexmanager.ShuffleVertexManager.TEZ_SHUFFLE_VERTEX_MANAGER_MIN_SRC_FRACTION;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.RowDigest;
import dev.spillway.rig.TezCluster;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.tez.client.TezClient;
import org.apache.tez.common.counters.DAGCounter;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.dag.api.client.StatusGetOpts;
import org.apache.tez.examples.OrderedWordCount;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tez's OrderedWordCount with real task JVMs and the real shuffle handler, and with YARN's check of
 * physical memory on. Its tokenizers feed its summers, and those feed one sorter.
 */
@Timeout(400)
class TezClusterTest {
  private static final int TOKENIZERS = 3;
  private static final int SUMMERS = 4;
  private static final int COUNT_COLUMN = 1;
  private static final String WORDS = "/words";

  private static EmbeddedCluster yarn;
  private static TezCluster cluster;
  private static String stocksOutput;

  @BeforeAll
  @Timeout(300)
  static void start() throws Exception {
    yarn = EmbeddedCluster.forTez();
    cluster = new TezCluster(yarn);
    writeWords(WORDS, 200_000, "");
    stocksOutput = new Run(stockConf()).finish().output;
  }

  @AfterAll
  static void stop() throws IOException {
    yarn.close();
  }

  /** Some words are frequent, and most are rare. */
  private static void writeWords(String folder, int wordsPerFile, String padding)
      throws IOException {
    Random random = new Random(5);
    for (int file = 0; file < TOKENIZERS; file++) {
      try (Writer out =
          new OutputStreamWriter(cluster.fileSystem().create(new Path(folder, "" + file)), UTF_8)) {
        for (int word = 0; word < wordsPerFile; word++) {
          out.write(random.nextInt(1 << random.nextInt(24)) + "\u00e9" + padding + "\n");
        }
      }
    }
  }

  /** The node has room for one task, whose container is thus reused, and each tokenizer spills. */
  private static TezConfiguration stockConf() throws IOException {
    TezConfiguration conf = cluster.quickConf();
    TezCluster.leaveRoomForOneTask(conf);
    conf.setInt(TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_MB, 3);
    conf.setFloat(TEZ_SHUFFLE_VERTEX_MANAGER_MIN_SRC_FRACTION, 1);
    conf.setFloat(TEZ_SHUFFLE_VERTEX_MANAGER_MAX_SRC_FRACTION, 1);
    return conf;
  }

  private static TezConfiguration spillwayConf() throws IOException {
    return cluster.withSpillway(stockConf());
  }

  /** One DAG in an application of its own. */
  private static final class Run {
    final TezConfiguration conf;
    final Path folder = new Path("/counts-" + UUID.randomUUID());
    final TezClient client;
    final DAGClient dag;
    TezCounters counters;
    String output;

    Run(TezConfiguration conf) throws Exception {
      this(conf, WORDS, OrderedWordCount.SumProcessor.class);
    }

    Run(TezConfiguration conf, String input, Class<?> summer) throws Exception {
      this.conf = conf;
      DAG plan =
          OrderedWordCount.createDAG(conf, input, folder.toString(), SUMMERS, true, false, "count");
      FieldUtils.writeField(
          plan.getVertex("Summation").getProcessorDescriptor(),
          "className",
          summer.getName(),
          true);
      client = TezClient.create("count", conf);
      client.start();
      dag = client.submitDAG(plan);
    }

    Run finish() throws Exception {
      try {
        DAGStatus status =
            dag.waitForCompletionWithStatusUpdates(EnumSet.of(StatusGetOpts.GET_COUNTERS));
        assertEquals(DAGStatus.State.SUCCEEDED, status.getState(), status.toString());
        counters = status.getDAGCounters();
      } finally {
        client.stop();
      }
      output = RowDigest.ofText(conf, folder, COUNT_COLUMN);
      return this;
    }

    long counter(Enum<?> name) {
      return counters.findCounter(name).getValue();
    }

    Run assertNative(int outputs, int inputs) {
      assertEquals(outputs, counters.findCounter("Spillway", "NATIVE_TASKS").getValue());
      assertEquals(inputs, counters.findCounter("Spillway", "NATIVE_REDUCES").getValue());
      for (String name : "FALLBACK_TASKS FALLBACK_REDUCES JAVA_ORDER_TASKS".split(" ")) {
        assertEquals(0, counters.findCounter("Spillway", name).getValue(), name);
      }
      return this;
    }

    Run assertAllNative() {
      return assertNative(TOKENIZERS + SUMMERS, SUMMERS + 1);
    }
  }

  @Test
  void oneContainerRunsEveryTaskAndFetchesOverHttp() throws Exception {
    Run run = new Run(spillwayConf()).finish().assertAllNative();
    assertEquals(stocksOutput, run.output);
    assertEquals(1, run.counter(DAGCounter.TOTAL_CONTAINER_LAUNCH_COUNT));
    assertEquals(0, run.counter(TaskCounter.SHUFFLE_BYTES_DISK_DIRECT));
    assertEquals(
        run.counter(TaskCounter.OUTPUT_BYTES_PHYSICAL), run.counter(TaskCounter.SHUFFLE_BYTES));
  }

  /** Stock's side of each edge has to understand the codec's stream as well. */
  @ParameterizedTest
  @Tag("slow")
  @ValueSource(booleans = {false, true})
  void eachSideWorksAlone(boolean isCompressed) throws Exception {
    TezConfiguration outputOnly = isCompressed ? withSnappy(spillwayConf()) : spillwayConf();
    TezConfiguration inputOnly = new TezConfiguration(outputOnly);
    outputOnly.setBoolean("spillway.tez.input", false);
    inputOnly.setBoolean("spillway.tez.output", false);
    assertEquals(
        stocksOutput, new Run(outputOnly).finish().assertNative(TOKENIZERS + SUMMERS, 0).output);
    assertEquals(stocksOutput, new Run(inputOnly).finish().assertNative(0, SUMMERS + 1).output);
  }

  private static TezConfiguration withSnappy(TezConfiguration conf) {
    conf.setBoolean(TezRuntimeConfiguration.TEZ_RUNTIME_COMPRESS, true);
    conf.set(TezRuntimeConfiguration.TEZ_RUNTIME_COMPRESS_CODEC, SnappyCodec.class.getName());
    return conf;
  }

  @Test
  @Tag("slow")
  void aCodecShrinksTheShuffle() throws Exception {
    Run run = new Run(withSnappy(spillwayConf())).finish().assertAllNative();
    assertEquals(stocksOutput, run.output);
    assertTrue(
        run.counter(TaskCounter.SHUFFLE_BYTES)
            < 0.8 * run.counter(TaskCounter.SHUFFLE_BYTES_DECOMPRESSED));
  }

  /** Outputs that reported a wrong size would get one summer, or keep all four. */
  @Test
  @Tag("slow")
  void automaticParallelismLeavesAsManySummersAsUnderStock() throws Exception {
    TezConfiguration conf = stockConf();
    conf.setBoolean(TEZ_SHUFFLE_VERTEX_MANAGER_ENABLE_AUTO_PARALLEL, true);
    conf.setLong(TEZ_SHUFFLE_VERTEX_MANAGER_DESIRED_TASK_INPUT_SIZE, 5 << 20);
    assertEquals(
        TOKENIZERS + 2 + 1, new Run(conf).finish().counter(DAGCounter.NUM_SUCCEEDED_TASKS));
    Run run = new Run(cluster.withSpillway(conf)).finish().assertNative(TOKENIZERS + 2, 2 + 1);
    assertEquals(stocksOutput, run.output);
  }

  /** Before its input starts, spoils what the first attempt of the first tokenizer wrote. */
  public abstract static class Spoiler extends OrderedWordCount.SumProcessor {
    Spoiler(ProcessorContext context) {
      super(context);
    }

    abstract void spoil(java.nio.file.Path output) throws IOException;

    @Override
    public void initialize() throws IOException {
      if (getContext().getTaskIndex() > 0 || getContext().getTaskAttemptNumber() > 0) {
        return;
      }
      for (String folder : getContext().getWorkDirs()) {
        try (Stream<java.nio.file.Path> files = Files.walk(Paths.get(folder))) {
          for (java.nio.file.Path file : files.toArray(java.nio.file.Path[]::new)) {
            if (file.toString().matches(".*_00_000000_0_\\d+/file.out")) {
              spoil(file);
            }
          }
        }
      }
    }
  }

  public static final class Deleter extends Spoiler {
    public Deleter(ProcessorContext context) {
      super(context);
    }

    @Override
    void spoil(java.nio.file.Path output) throws IOException {
      Files.delete(output);
    }
  }

  public static final class Damager extends Spoiler {
    public Damager(ProcessorContext context) {
      super(context);
    }

    @Override
    void spoil(java.nio.file.Path output) throws IOException {
      try (RandomAccessFile file = new RandomAccessFile(output.toFile(), "rw")) {
        file.seek(1000);
        file.writeBytes("damage");
      }
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(classes = {Deleter.class, Damager.class})
  void aFailedFetchRunsTheProducerAgain(Class<?> spoiler) throws Exception {
    TezConfiguration conf = spillwayConf();
    conf.setInt(TezConfiguration.TEZ_AM_TASK_MAX_FAILED_ATTEMPTS, 2);
    conf.setInt(TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_FETCH_FAILURES_LIMIT, 1);
    // A request for several outputs fails as a whole, and Tez then blames all their producers.
    conf.setInt(TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_FETCH_MAX_TASK_OUTPUT_AT_ONCE, 1);
    // The new attempt needs a container beside that of the summer which waits for it.
    conf.setInt(TezConfiguration.TEZ_AM_RESOURCE_MEMORY_MB, 2048);
    Run run = new Run(conf, WORDS, spoiler).finish().assertAllNative();
    assertEquals(stocksOutput, run.output);
    assertEquals(1, run.counter(DAGCounter.NUM_FAILED_TASKS));
    assertTrue(run.counter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS) > 0);
  }

  /**
   * The whole heap is resident, and each tokenizer writes more than the container has beside it.
   */
  @Test
  @Tag("slow")
  void aContainerThatStockJustFitsIsEnough() throws Exception {
    writeWords("/long-words", 60_000, String.join("", Collections.nCopies(2000, "x")));
    TezConfiguration conf = stockConf();
    conf.set(
        TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS,
        "-Xms850m -Xmx850m -XX:+AlwaysPreTouch -XX:+UseParallelGC");
    conf.setInt(TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_MB, 300);
    Class<?> summer = OrderedWordCount.SumProcessor.class;
    String expected = new Run(conf, "/long-words", summer).finish().output;
    Run run = new Run(cluster.withSpillway(conf), "/long-words", summer).finish().assertAllNative();
    assertEquals(expected, run.output);
    assertEquals(1, run.counter(DAGCounter.TOTAL_CONTAINER_LAUNCH_COUNT));
  }

  /** Never ends under the first application master. */
  public static final class Stuck extends OrderedWordCount.SumProcessor {
    public Stuck(ProcessorContext context) {
      super(context);
    }

    @Override
    public void run() throws Exception {
      if (getContext().getDAGAttemptNumber() == 1) {
        Thread.sleep(Long.MAX_VALUE);
      }
      super.run();
    }
  }

  @Test
  @Tag("slow")
  void aRecoveredDagStaysOnSpillway() throws Exception {
    TezConfiguration conf = spillwayConf();
    conf.setInt(TezConfiguration.TEZ_AM_TASK_MAX_FAILED_ATTEMPTS, 2);
    conf.setInt(TezConfiguration.DAG_RECOVERY_MAX_UNFLUSHED_EVENTS, 0);
    Run run = new Run(conf, WORDS, Stuck.class);
    DAGStatus status;
    do {
      Thread.sleep(200);
      status = run.dag.getDAGStatus(null);
    } while (!status.isCompleted()
        && (status.getDAGProgress() == null
            || status.getVertexProgress().get("Summation").getRunningTaskCount() == 0));
    try (YarnClient manager = YarnClient.createYarnClient()) {
      manager.init(conf);
      manager.start();
      manager.failApplicationAttempt(
          ApplicationAttemptId.newInstance(run.client.getAppMasterApplicationId(), 1));
    }
    assertEquals(stocksOutput, run.finish().assertAllNative().output);
  }
}
