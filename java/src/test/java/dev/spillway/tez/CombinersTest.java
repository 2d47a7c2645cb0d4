package dev.spillway.tez;

import static dev.spillway.rig.Messages.assertFailsWith;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.io.IOException;
import java.util.Collections;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.mapreduce.combine.MRCombiner;
import org.apache.tez.runtime.api.TaskContext;
import org.apache.tez.runtime.library.common.combine.Combiner;
import org.apache.tez.runtime.library.common.sort.impl.IFile;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tez's combiners, at both ends of an edge. */
@Timeout(120)
class CombinersTest {
  private static TezEdge summing(TezEdge edge, boolean isNewApi) {
    edge.conf.setBoolean("mapred.mapper.new-api", isNewApi);
    edge.conf.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    edge.conf.set("mapred.combiner.class", OldApiSum.class.getName());
    return edge.set("combiner.class", MRCombiner.class.getName());
  }

  /** The larger output spills often enough for the combiner to run in its merge too. */
  @ParameterizedTest
  @CsvSource({"true, pipelined, 5000", "false, pipelined, 150000", "true, legacy, 150000"})
  void anOutputCombinesAsStockDoes(boolean isNewApi, String sorter, int records) throws Exception {
    try (TezEdge edge = summing(Words.edge(), isNewApi).set("sorter.class", sorter)) {
      TezTask stock = edge.produce(TezEdge.STOCK_OUTPUT, new Words().next(records, 700));
      edge.outputs.clear();
      Words words = new Words();
      TezTask ours = edge.produce(TezEdge.OUTPUT, words.next(records, 700));
      assertEquals(1, ours.spillwayCounter("NATIVE_TASKS"));
      long combined = ours.counter(COMBINE_INPUT_RECORDS);
      long stocks = stock.counter(COMBINE_INPUT_RECORDS);
      assertTrue(records <= combined && combined <= stocks, combined + ", and stock " + stocks);
      assertEquals(
          stock.counter(TaskCounter.OUTPUT_BYTES_PHYSICAL),
          ours.counter(TaskCounter.OUTPUT_BYTES_PHYSICAL));
      try (TezTask task = edge.consumer(TezEdge.STOCK_INPUT)) {
        assertEquals(words.expected, Words.totals(edge, task));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 300000, true", "false, 200000000, false", "true, 300000, false"})
  void anInputCombinesOnlyWhereStockDoes(boolean isLocal, int memory, boolean combines)
      throws Exception {
    try (TezEdge edge = Words.edge().set("optimize.local.fetch", isLocal)) {
      Words words = new Words();
      for (int producer = 0; producer < 10; producer++) {
        edge.produce(TezEdge.OUTPUT, words.next(3000, 3000));
      }
      summing(edge, true).set("task.memory", memory);
      for (String input : new String[] {TezEdge.STOCK_INPUT, TezEdge.INPUT}) {
        try (TezTask task = edge.consumer(input)) {
          assertEquals(words.expected, Words.totals(edge, task));
          assertEquals(combines, task.counter(COMBINE_INPUT_RECORDS) > 0, input);
          assertEquals(input.equals(TezEdge.INPUT) ? 1 : 0, task.spillwayCounter("NATIVE_REDUCES"));
        }
      }
    }
  }

  /** It passes bytes on, and leaves out a key that repeats. */
  public static final class Copying implements Combiner {
    private final Thread tasksThread = Thread.currentThread();
    private final TaskContext context;

    public Copying(TaskContext context) {
      this.context = context;
    }

    @Override
    public void combine(TezRawKeyValueIterator records, IFile.Writer writer) throws IOException {
      assertSame(tasksThread, Thread.currentThread());
      context.getCounters().findCounter("Spillway", "calls").increment(1);
      while (records.next()) {
        writer.append(
            records.isSameKey() ? IFile.REPEAT_KEY : records.getKey(), records.getValue());
      }
    }
  }

  /** Pig's combiner finds its state in the thread. */
  @Test
  void aRawCombinerRunsOnTheTasksThreadAsInStock() throws Exception {
    try (TezEdge edge = Words.edge().set("combiner.class", Copying.class.getName())) {
      Words words = new Words();
      TezTask producer = edge.produce(TezEdge.OUTPUT, words.next(100_000, 700));
      assertEquals(1, producer.spillwayCounter("NATIVE_TASKS"));
      assertTrue(producer.spillwayCounter("calls") > 2);
      try (TezTask task = edge.consumer(TezEdge.STOCK_INPUT)) {
        assertEquals(words.expected, Words.totals(edge, task));
      }
    }
  }

  public static final class Throwing implements Combiner {
    public Throwing(TaskContext context) {}

    @Override
    public void combine(TezRawKeyValueIterator records, IFile.Writer writer) throws IOException {
      throw new IOException("the combiner's own");
    }
  }

  @Test
  void aCombinersExceptionFailsEitherEnd() throws Exception {
    try (TezEdge edge = Words.edge().set("task.memory", 300_000)) {
      Words words = new Words();
      for (int producer = 0; producer < 10; producer++) {
        edge.produce(TezEdge.OUTPUT, words.next(3000, 3000));
      }
      edge.set("combiner.class", Throwing.class.getName());
      assertFailsWith(() -> edge.produce(TezEdge.OUTPUT, words.next(9, 9)), "the combiner's own");
      try (TezTask task = edge.consumer(TezEdge.INPUT)) {
        Throwable thrown = assertThrows(IOException.class, () -> Words.totals(edge, task));
        assertEquals("the combiner's own", ExceptionUtils.getRootCause(thrown).getMessage());
        assertEquals("the combiner's own", ExceptionUtils.getRootCause(task.failure).getMessage());
      }
      assertEquals(Collections.emptyList(), edge.strayFiles());
    }
  }
}
