package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.ShuffleServer;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Until stock would spill or merge beside a task's thread, the job's code runs on that one alone.
 */
class ThreadsTest {
  private static final Set<Thread> THREADS = ConcurrentHashMap.newKeySet();
  private static final ThreadLocal<Boolean> IS_REVERSED = ThreadLocal.withInitial(() -> false);

  /** Its order is whatever the mapper has told its own thread. */
  public static final class Told extends WritableComparator {
    private final NameAndTime.Raw raw = new NameAndTime.Raw();

    public Told() {
      super(NameAndTime.class, true);
    }

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      THREADS.add(Thread.currentThread());
      int sign = raw.compare(b1, s1, l1, b2, s2, l2);
      return IS_REVERSED.get() ? -sign : sign;
    }
  }

  @BeforeEach
  void forget() {
    THREADS.clear();
    IS_REVERSED.remove();
  }

  private static JobConf job(int partitions, String... settings) {
    JobConf job = Outcome.job(NameAndTime.class, partitions, settings);
    job.setOutputKeyComparatorClass(Told.class);
    return job;
  }

  private static Feed names(int records, int partitions) {
    return Feed.of(
        records,
        partitions,
        random -> new NameAndTime("name " + random.nextInt(records), random.nextInt(9)));
  }

  private static void assertOnlyThisThread() {
    assertEquals(Collections.singleton(Thread.currentThread()), THREADS);
  }

  /**
   * Stock sorts all of these in {@code flush}. Sort keys make them outgrow a buffer of its size.
   */
  @ParameterizedTest
  @CsvSource({
    "spillway.key.infer, true",
    "spillway.key.infer, false",
    "spillway.key.layout, 'text:desc,long'",
    "spillway.key.layout, 'text,long'",
    "spillway.buffer.mb, 2",
    "mapred.combiner.class, dev.spillway.rig.OldApiSum"
  })
  void aComparatorSeesWhatTheMapperHasToldItsThread(String name, String value) throws Exception {
    JobConf job = job(4, MRJobConfig.IO_SORT_MB, "12", name, value);
    Feed tell = collector -> IS_REVERSED.set(true);
    Agreement.withStock(job, tell.then(names(240_000, 4)));
    assertOnlyThisThread();
  }

  @Test
  void aMillionRecordsThatStockSortsInFlush() throws Exception {
    JobConf job = job(4, MRJobConfig.IO_SORT_MB, "100");
    Feed tell = collector -> IS_REVERSED.set(true);
    Outcome ours = Agreement.withModel(job, tell.then(names(1_000_000, 4)));
    assertEquals(0, ours.javaOrderTasks);
    assertOnlyThisThread();
  }

  @Test
  void afterStocksFirstSpillAnotherThreadSorts() throws Exception {
    Outcome.ofSpillway(job(4, MRJobConfig.IO_SORT_MB, "2"), names(240_000, 4));
    assertTrue(THREADS.size() > 1);
  }

  /** Stock's {@code collect} hears an interrupt only while it waits for a spill. */
  @Test
  void sortingOnTheMappersThreadLeavesItsInterruptAlone() throws Exception {
    JobConf job = job(4, MRJobConfig.IO_SORT_MB, "12");
    Feed interrupt = collector -> Thread.currentThread().interrupt();
    Feed clear = collector -> assertTrue(Thread.interrupted());
    Outcome ours = Outcome.ofSpillway(job, interrupt.then(names(240_000, 4)).then(clear));
    assertEquals(240_000, ours.rows.size());
  }

  /** These are more runs than one merge takes, but less than stock merges before the end. */
  @ParameterizedTest
  @ValueSource(strings = {"spillway.key.infer=true", "spillway.key.infer=false", "combiner"})
  void aReducersComparatorKeepsToItsThread(String setting) throws Exception {
    JobConf job = job(1, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "200000000");
    try (MapOutputs maps =
        new MapOutputs(job).add(MapTaskRig.STOCK, Feed.of(1500, 1, Awkward::nameAndTime))) {
      if (setting.equals("combiner")) {
        job.setCombinerClass(OldApiSum.class);
      } else {
        job.set(setting.split("=")[0], setting.split("=")[1]);
      }
      try (ReduceTaskRig rig = new ReduceTaskRig(maps.repeatUpTo(400))) {
        rig.server = new ShuffleServer(maps, 3);
        assertEquals(400 * 1500, rig.run(ReduceTaskRig.SPILLWAY).size());
        assertTrue(rig.counter(TaskCounter.SPILLED_RECORDS) <= 400 * 1500);
        assertOnlyThisThread();
      }
    }
  }
}
