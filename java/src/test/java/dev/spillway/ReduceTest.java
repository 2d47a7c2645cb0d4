package dev.spillway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.Row;
import dev.spillway.rig.ShuffleServer;
import dev.spillway.rig.SpillKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Hadoop expects of a reduce-side plug-in, and the shapes of input that it must take. */
@Timeout(300)
class ReduceTest {
  private static List<Row> agree(MapOutputs maps, String... settings) throws Exception {
    try (ReduceTaskRig rig = new ReduceTaskRig(maps, settings)) {
      return Agreement.withStocksMerge(rig, maps);
    }
  }

  @Test
  void noMapsAndEmptyMaps() throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(Text.class, 1))) {
      assertEquals(0, agree(maps).size());
      assertEquals(0, agree(maps.add(MapTaskRig.STOCK, Feed.ofKeys()).repeatUpTo(3)).size());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Default", "Gzip", "Snappy", "Lz4", "BZip2", "dev.spillway.CodecTest$Prefixed"})
  void stocksCodecsInMemoryAndOnDisk(String codec) throws Exception {
    JobConf job =
        CodecTest.compressing(Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "4"), codec);
    try (MapOutputs maps = new MapOutputs(job)) {
      // Stock writes a value larger than the codec's buffer as several blocks after one length.
      maps.add(3, 1000, Awkward::text)
          .add(MapTaskRig.STOCK, Feed.ofKeys(new Text(new byte[300_000])));
      agree(maps);
      agree(maps, ReduceTaskRig.ALL_TO_DISK);
    }
  }

  /** Hadoop's own decoder needs libhadoop. */
  @Test
  void zstandard() throws Exception {
    Feed feed = Feed.of(5000, 1, Awkward::text);
    try (MapOutputs maps =
            new MapOutputs(CodecTest.compressing(Outcome.job(Text.class, 1), "ZStandard"))
                .add(MapTaskRig.SPILLWAY, feed);
        ReduceTaskRig rig = new ReduceTaskRig(maps, ReduceTaskRig.ALL_TO_DISK)) {
      Agreement.assertSameRows(
          Outcome.ofSpillway(maps.job, feed).rows, rig.run(ReduceTaskRig.SPILLWAY));
    }
  }

  @Test
  void anEncryptedJobLeavesNoPlaintextOnDisk() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    SpillKey.install(job, 128);
    try (MapOutputs maps =
            new MapOutputs(job)
                .add(
                    3,
                    30_000,
                    random -> new Text("a secret that takes some room " + random.nextInt()));
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps, MRJobConfig.KEY_COMPARATOR, Comparators.IgnoringCase.class.getName())) {
      rig.shuffle(ReduceTaskRig.SPILLWAY);
      // One segment fits in memory, and the other two are on disk.
      assertTrue(DiskTest.sizeOf(rig.folder.toFile()) > 2 * 30_000 * 45);
      for (Path file : rig.files()) {
        assertFalse(new String(Files.readAllBytes(file), ISO_8859_1).contains("secret"));
      }
      rig.plugin.close();
      assertEquals(Collections.emptyList(), rig.files());
      agree(maps);
    }
  }

  @Test
  void segmentsOutOfOrderComeAsInStock() throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(Text.class, 1))) {
      for (int map = 0; map < 3; map++) {
        maps.addUnsorted(
            Feed.of(3000 + map, 1, random -> new Text("a shared prefix " + random.nextLong())));
      }
      agree(maps);
      agree(maps, ReduceTaskRig.ALL_TO_DISK);
    }
  }

  @Test
  void aKeyThatLeavesTheNativeOrderHandsOverBetweenMerges() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    job.setKeyFieldComparatorOptions("-k2,2nr");
    try (MapOutputs maps =
            new MapOutputs(job)
                .add(3, 2000, random -> new Text("k\t" + random.nextInt(900)))
                .repeatUpTo(30);
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps.add(MapTaskRig.STOCK, Feed.ofKeys(new Text("k\t0950"))),
                MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES,
                "500000")) {
      rig.server = new ShuffleServer(maps, 1);
      Agreement.withStocksMerge(rig, maps);
      assertTrue(rig.counter(TaskCounter.SPILLED_RECORDS) > 0);
    }
  }

  @Test
  void valuesLargerThanTheMemory() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(BytesWritable.class);
    Feed feed =
        collector -> {
          for (int size : new int[] {1, 200_000, 20 << 20, 2}) {
            byte[] value = new byte[size];
            new Random(size).nextBytes(value);
            collector.collect(new Text("key" + size), new BytesWritable(value), 0);
          }
        };
    try (MapOutputs maps = new MapOutputs(job).add(MapTaskRig.STOCK, feed).repeatUpTo(2)) {
      assertEquals(8, agree(maps).size());
    }
  }

  @Test
  void countersAndProgressKeepTheirMeaning() throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Outcome.job(Text.class, 1)).add(2, 10_000, Awkward::text).repeatUpTo(8);
        ReduceTaskRig rig = new ReduceTaskRig(maps, ReduceTaskRig.ALL_TO_DISK)) {
      long written = ContractTest.localStatistic("bytesWritten");
      RawKeyValueIterator records = rig.shuffle(ReduceTaskRig.SPILLWAY);
      assertEquals(0, records.getProgress().getProgress());
      int count = 0;
      long shuffled = rig.counter(TaskCounter.REDUCE_SHUFFLE_BYTES);
      // As in stock, progress goes by bytes.
      for (double bytes = 0; records.next(); count++) {
        bytes += 2 + records.getKey().getLength() - records.getKey().getPosition() + Integer.BYTES;
        assertEquals(bytes / shuffled, records.getProgress().getProgress(), 0.02);
      }
      assertEquals(1, records.getProgress().getProgress());
      assertFalse(records.next());
      assertEquals(count, rig.counter(TaskCounter.SPILLED_RECORDS));
      assertEquals(
          shuffled, ContractTest.localStatistic("bytesWritten") - written, shuffled / 100.0);
      assertEquals(Collections.emptyList(), rig.files());
    }
  }

  @Test
  void anOldApiCombinerRunsWhereStocksWould() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    try (MapOutputs maps =
        new MapOutputs(job)
            .add(2, 5000, random -> new Text("word" + random.nextInt(100)))
            .repeatUpTo(40)) {
      job.setCombinerClass(OldApiSum.class);
      try (ReduceTaskRig tight =
              new ReduceTaskRig(
                  maps,
                  MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES,
                  "6000000",
                  MRJobConfig.SHUFFLE_MERGE_PERCENT,
                  "0.3");
          ReduceTaskRig roomy = new ReduceTaskRig(maps)) {
        Agreement.withStocksMerge(tight, maps);
        assertTrue(tight.counter(TaskCounter.COMBINE_INPUT_RECORDS) > 90_000);
        assertTrue(tight.counter(TaskCounter.SPILLED_RECORDS) < 110_000);
        Agreement.withStocksMerge(roomy, maps);
        assertEquals(0, roomy.counter(TaskCounter.COMBINE_INPUT_RECORDS));
      }
    }
  }

  /** Counts its groups in a counter of the job's own. */
  public static final class CountingSum extends MapReduceBase
      implements Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, IntWritable> out,
        Reporter reporter)
        throws IOException {
      reporter.incrCounter("Spillway", "GROUPS", 1);
      new OldApiSum<Text>().reduce(key, values, out, reporter);
    }
  }

  /** Stock's reducer combines with a reporter that counts nothing, and only at its threshold. */
  @ParameterizedTest
  @ValueSource(strings = {"3000000", "6000000", "12000000"})
  void aCombinersOwnCounterIsStocks(String memory) throws Exception {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, memory);
    try (MapOutputs maps =
        new MapOutputs(job)
            .add(1, 100, random -> new Text("word" + random.nextInt(50)))
            .repeatUpTo(2500)) {
      job.setCombinerClass(CountingSum.class);
      try (ReduceTaskRig ours = new ReduceTaskRig(maps);
          ReduceTaskRig stock = new ReduceTaskRig(maps)) {
        assertEquals(
            stock.run(ReduceTaskRig.STOCK).size(), ours.run(ReduceTaskRig.SPILLWAY).size());
        assertEquals(stock.spillwayCounter("GROUPS"), ours.spillwayCounter("GROUPS"));
        long combined = ours.counter(TaskCounter.COMBINE_INPUT_RECORDS);
        assertEquals(stock.counter(TaskCounter.COMBINE_INPUT_RECORDS), combined);
        assertEquals(memory.equals("12000000"), combined == 0);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mapred.reducer.new-api=false",
        MRJobConfig.GROUP_COMPARATOR_CLASS + "=org.apache.hadoop.io.Text$Comparator"
      })
  void whereHadoopOrTheJobCountsOnItAKeyStartsItsArray(String setting) throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(Text.class, 1)).add(2, 100, Awkward::text);
        ReduceTaskRig rig = new ReduceTaskRig(maps, setting.split("="))) {
      for (RawKeyValueIterator records = rig.shuffle(ReduceTaskRig.SPILLWAY); records.next(); ) {
        assertEquals(0, records.getKey().getPosition());
        assertEquals(rig.job.getUseNewReducer(), records.getValue().getPosition() > 0);
      }
    }
  }

  @Test
  void theJobsComparatorRunsOnlyOnTheReducersThreadOnceThatReads() throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Comparators.Hooked.job(() -> {})).add(3, 20_000, Awkward::text);
        ReduceTaskRig rig = new ReduceTaskRig(maps, ReduceTaskRig.ALL_TO_DISK)) {
      Set<Thread> threads = ConcurrentHashMap.newKeySet();
      Comparators.Hooked.hook = () -> threads.add(Thread.currentThread());
      rig.run(ReduceTaskRig.SPILLWAY);
      assertEquals(Collections.singleton(Thread.currentThread()), threads);
    }
  }

  @Test
  void aReducerThatThrowsLeavesNothingOnceItsInputIsGarbage() throws Exception {
    try (MapOutputs maps =
            new MapOutputs(Outcome.job(Text.class, 1))
                .add(1, 20_000, Awkward::text)
                .repeatUpTo(10);
        ReduceTaskRig rig = new ReduceTaskRig(maps, ReduceTaskRig.ALL_TO_DISK)) {
      assertTrue(rig.shuffle(ReduceTaskRig.SPILLWAY).next());
      assertFalse(rig.files().isEmpty());
      rig.plugin = null;
      while (rig.folder.toFile().exists() && DiskTest.sizeOf(rig.folder.toFile()) > 0) {
        System.gc();
        Thread.sleep(100);
      }
    }
  }
}
