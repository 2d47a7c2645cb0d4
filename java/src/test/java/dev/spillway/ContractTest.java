package dev.spillway;

import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.Row;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.lib.IdentityReducer;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Hadoop expects of any collector. */
class ContractTest {
  private static final Feed SPILLING = Feed.of(50_000, 3, Awkward::text);

  static long localStatistic(String name) {
    return FileSystem.getGlobalStorageStatistics().get("file").getLong(name);
  }

  @Test
  void noRecords() throws Exception {
    Agreement.withStock(Outcome.job(Text.class, 3), collector -> {});
  }

  /** Stock loses some of these. */
  @Test
  void recordsOfZeroBytes() throws Exception {
    JobConf job = Outcome.job(NullWritable.class, 1);
    job.setMapOutputValueClass(NullWritable.class);
    Feed feed =
        collector -> {
          for (int record = 0; record < 400_000; record++) {
            collector.collect(NullWritable.get(), NullWritable.get(), 0);
          }
        };
    assertTrue(Agreement.withModel(job, feed).hasSpilled());
  }

  @Test
  void aValueLargerThanTheBufferBetweenSmallOnes() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(BytesWritable.class);
    Agreement.withStock(
        job,
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 2000; record++) {
            byte[] value = new byte[record == 1000 ? 2 << 20 : random.nextInt(300)];
            collector.collect(Awkward.word(random), new BytesWritable(value), 0);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {257, 1025, 65_537, 100_000})
  void eachOfManyReducersGetsItsOwn(int partitions) throws Exception {
    Feed last = collector -> collector.collect(new Text(), new IntWritable(), partitions - 1);
    Agreement.withModel(
        Outcome.job(Text.class, partitions), Feed.of(30_000, partitions, Awkward::text).then(last));
  }

  @Test
  void mergeFactorOfOneEnds() throws Exception {
    assertTrue(
        Agreement.withModel(Outcome.job(Text.class, 3, MRJobConfig.IO_SORT_FACTOR, "1"), SPILLING)
            .hasSpilled());
  }

  @Test
  void collectFromSeveralThreads() throws Exception {
    JobConf job = Outcome.job(Text.class, 3);
    Feed parallel =
        collector -> {
          ExecutorService pool = Executors.newCachedThreadPool();
          Callable<Void> mapper =
              () -> {
                SPILLING.into(collector);
                return null;
              };
          pool.invokeAll(Collections.nCopies(4, mapper));
          pool.shutdown();
        };
    Agreement.assertSameRecords(Row.collect(job, parallel), Outcome.ofSpillway(job, parallel).rows);
  }

  @Test
  void wrongRecordsAreRejectedWithStocksMessages() throws Exception {
    List<String> messages = new ArrayList<>();
    Feed wrong =
        collector -> {
          messages.add(
              assertFailsWith(() -> collector.collect(new IntWritable(), new IntWritable(), 0)));
          messages.add(assertFailsWith(() -> collector.collect(new Text(), new Text(), 0)));
          messages.add(
              assertFailsWith(() -> collector.collect(new Text("k"), new IntWritable(), 1)));
          messages.add(
              assertFailsWith(() -> collector.collect(new Text("k"), new IntWritable(), -1)));
        };
    Feed feed = Feed.ofKeys(new Text("b")).then(wrong).then(Feed.ofKeys(new Text("a")));
    JobConf job = Outcome.job(Text.class, 1);
    Agreement.assertSameRows(Outcome.ofStock(job, feed).rows, Outcome.ofSpillway(job, feed).rows);
    assertEquals(messages.subList(0, 4), messages.subList(4, 8));
  }

  public static final class Fragile extends IntWritable {
    @Override
    public void write(DataOutput out) throws IOException {
      super.write(out);
      if (get() % 2 == 1) {
        throw new IOException("halfway");
      }
    }
  }

  @Test
  void aSerializerThatThrowsLeavesNothingBehind() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(Fragile.class);
    Feed feed =
        collector -> {
          Fragile value = new Fragile();
          for (int record = 0; record < 100; record += 2) {
            value.set(record + 1);
            assertFailsWith(() -> collector.collect(new Text("lost"), value, 0), "halfway");
            value.set(record);
            collector.collect(new Text(), value, 0);
          }
        };
    Outcome outcome = Outcome.ofSpillway(job, feed);
    assertEquals(50, outcome.counter(TaskCounter.MAP_OUTPUT_RECORDS));
    assertArrayEquals(
        IntStream.range(0, 50).map(half -> 2 * half).toArray(),
        outcome.rows.stream().mapToInt(row -> ByteBuffer.wrap(row.value).getInt()).toArray());
  }

  @Test
  void withoutSpillsTheFileAndCountersAreStocks() throws Exception {
    JobConf job = Outcome.job(LongWritable.class, 4);
    Feed feed = Feed.of(5000, 4, random -> new LongWritable(random.nextLong()));
    try (MapTaskRig stock = new MapTaskRig(job);
        MapTaskRig ours = new MapTaskRig(job)) {
      stock.run(MapTaskRig.STOCK, feed);
      ours.run(MapTaskRig.SPILLWAY, feed);
      assertArrayEquals(
          Files.readAllBytes(stock.outputFile().toPath()),
          Files.readAllBytes(ours.outputFile().toPath()));
      assertArrayEquals(
          Files.readAllBytes(stock.indexFile().toPath()),
          Files.readAllBytes(ours.indexFile().toPath()));
      for (TaskCounter name : TaskCounter.values()) {
        assertEquals(stock.counter(name), ours.counter(name), name.toString());
      }
    }
  }

  @Test
  void nativeTrafficReachesTheFileStatistics() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 3))) {
      long read = -localStatistic("bytesRead");
      long written = -localStatistic("bytesWritten");
      rig.run(MapTaskRig.SPILLWAY, SPILLING);
      read += localStatistic("bytesRead");
      written += localStatistic("bytesWritten");
      assertTrue(read > rig.outputFile().length() / 2);
      assertEquals(read + rig.outputFile().length() + rig.indexFile().length(), written);
      assertEquals(1, rig.sortPhase.get());
    }
  }

  @ParameterizedTest
  @CsvSource({"077, rw-------, rw-r-----", "022, rw-r--r--, rw-r--r--"})
  void theShuffleCanReadWhateverTheUmask(String umask, String spills, String output)
      throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(Outcome.job(Text.class, 3, FsPermission.UMASK_LABEL, umask))) {
      rig.run(
          MapTaskRig.SPILLWAY,
          SPILLING.then(collector -> assertEquals(spills, mode(rig.files().get(0)))));
      assertEquals(output, mode(rig.outputFile().toPath()));
      assertEquals(output, mode(rig.indexFile().toPath()));
    }
  }

  private static String mode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  @Test
  void spillsSpreadOverTheLocalDirs() throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(Outcome.job(Text.class, 3, MRJobConfig.MAP_SORT_SPILL_PERCENT, "0.1"), 3)) {
      Feed look =
          collector -> assertTrue(rig.files().stream().map(Path::getParent).distinct().count() > 1);
      rig.run(MapTaskRig.SPILLWAY, SPILLING.then(look));
      assertEquals(50_000, new Outcome(rig).rows.size());
    }
  }

  @Test
  void flushAndCloseMayComeTwice() throws Exception {
    try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 3))) {
      MapOutputCollector<Object, Object> collector = rig.open(MapTaskRig.SPILLWAY);
      SPILLING.into(collector);
      collector.flush();
      collector.flush();
      collector.close();
      collector.close();
      assertEquals(50_000, new Outcome(rig).rows.size());
      assertEquals(
          rig.outputFile().length(), rig.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES));
    }
  }

  @Test
  void aMapperSeesTheOutputCountersAsInStock() throws Exception {
    List<List<Long>> seen = new ArrayList<>();
    for (String collectorClass : Arrays.asList(MapTaskRig.STOCK, MapTaskRig.SPILLWAY)) {
      try (MapTaskRig rig = new MapTaskRig(Outcome.job(Text.class, 3))) {
        Feed look =
            collector ->
                seen.add(
                    Arrays.asList(
                        rig.counter(TaskCounter.MAP_OUTPUT_RECORDS),
                        rig.counter(TaskCounter.MAP_OUTPUT_BYTES)));
        rig.run(collectorClass, Feed.of(1000, 3, Awkward::text).then(look));
      }
    }
    assertEquals(1000, seen.get(1).get(0));
    assertEquals(seen.get(0), seen.get(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 64})
  void oneThreadsInterruptFlagCostsNoOtherThreadARecord(int bufferMb) throws Exception {
    AtomicInteger rejected = new AtomicInteger();
    Feed flagged =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 100_000; record++) {
            Thread.currentThread().interrupt();
            try {
              collector.collect(Awkward.word(random), new IntWritable(), 0);
            } catch (InterruptedIOException atASpill) {
              rejected.incrementAndGet();
            }
          }
        };
    Feed both =
        collector -> {
          FutureTask<Void> other =
              new FutureTask<>(
                  () -> {
                    flagged.into(collector);
                    return null;
                  });
          new Thread(other).start();
          SPILLING.into(collector);
          assertDoesNotThrow(() -> other.get());
        };
    Outcome outcome =
        Outcome.ofSpillway(Outcome.job(Text.class, 3, MRJobConfig.IO_SORT_MB, "" + bufferMb), both);
    assertEquals(150_000, outcome.rows.size() + rejected.get());
    assertTrue(
        bufferMb == 1 ? outcome.hasSpilled() : rejected.get() == 0,
        "only a wait for a spill rejects a record");
  }

  /** Writes its bytes one at a time or in small pieces, and may fail near their end. */
  public static final class Piecemeal extends BytesWritable {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(getLength());
      int piece = getLength() % 2 == 0 ? 1 : 1000;
      for (int at = 0; at < getLength(); at += piece) {
        if (piece == 1) {
          out.write(getBytes()[at]);
        } else {
          out.write(getBytes(), at, Math.min(piece, getLength() - at));
        }
      }
      if (getLength() % 10 == 5) {
        throw new IOException("at the end");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "mapred.combiner.class", MRJobConfig.COMBINE_CLASS_ATTR})
  void largeValuesKeepTheirPlaceHoweverTheyAreWritten(String combiner) throws Exception {
    JobConf job = Outcome.job(Text.class, 2, MRJobConfig.IO_SORT_MB, "4");
    job.setMapOutputValueClass(Piecemeal.class);
    if (!combiner.isEmpty()) {
      job.set(
          combiner,
          (combiner.startsWith("mapred.") ? IdentityReducer.class : Reducer.class).getName());
    }
    Feed feed =
        collector -> {
          Random random = new Random(4);
          Piecemeal value = new Piecemeal();
          for (int record = 0; record < 100; record++) {
            byte[] bytes = new byte[record % 3 == 0 ? 500_000 + record * 10_001 : record];
            random.nextBytes(bytes);
            value.set(bytes, 0, bytes.length);
            try {
              collector.collect(new Text("key" + record % 4), value, record % 2);
            } catch (IOException rejected) {
              assertEquals("at the end", rejected.getMessage());
            }
          }
        };
    List<Row> model = Row.collect(job, feed);
    model.sort(Row.orderOf(job));
    assertEquals(90, model.size());
    Agreement.assertSameRows(model, Outcome.ofSpillway(job, feed).rows);
  }
}
