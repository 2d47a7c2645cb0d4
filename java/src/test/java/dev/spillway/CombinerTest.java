package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.mapreduce.CombinerPlan;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OutputReader;
import dev.spillway.rig.OwnSum;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The job's combiner, at spill and at merge. */
class CombinerTest {
  private static final Feed WORDS = Feed.of(150_000, 3, Awkward::word);

  private static JobConf job(Class<?> combiner) {
    boolean isOldApi = org.apache.hadoop.mapred.Reducer.class.isAssignableFrom(combiner);
    return Outcome.job(
        Text.class,
        3,
        isOldApi ? "mapred.combiner.class" : MRJobConfig.COMBINE_CLASS_ATTR,
        combiner.getName());
  }

  private static void assertCountsAreTrue(Outcome outcome) {
    assertEquals(
        outcome.counter(TaskCounter.MAP_OUTPUT_RECORDS) - outcome.rows.size(),
        outcome.counter(TaskCounter.COMBINE_INPUT_RECORDS)
            - outcome.counter(TaskCounter.COMBINE_OUTPUT_RECORDS));
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OwnSum.class, OldApiSum.class})
  void sumsOverflowAsInStock(Class<?> combiner) throws Exception {
    Feed large =
        collector -> collector.collect(new Text("word1"), new IntWritable(Integer.MAX_VALUE), 0);
    Outcome outcome = Agreement.withStock(job(combiner), WORDS.then(large).then(large));
    assertTrue(outcome.hasSpilled());
    assertCountsAreTrue(outcome);
    long distinct =
        outcome.rows.stream()
            .map(row -> row.partition + new String(row.key, UTF_8))
            .distinct()
            .count();
    assertEquals(distinct, outcome.rows.size(), "it ran at merge too");
  }

  @ParameterizedTest
  @ValueSource(classes = {LongSumReducer.class, org.apache.hadoop.mapred.lib.LongSumReducer.class})
  void longSumsAreNative(Class<?> combiner) throws Exception {
    JobConf job = job(combiner);
    job.setMapOutputValueClass(LongWritable.class);
    assertEquals(CombinerPlan.Kind.LONG_SUM, new TaskPlan(job, TaskType.MAP).combiner.kind);
    Feed feed =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 100_000; record++) {
            collector.collect(
                Awkward.word(random), new LongWritable(Awkward.number(random)), record % 3);
          }
        };
    assertCountsAreTrue(Agreement.withStock(job, feed));
  }

  @Test
  void tooFewSpillsAreNotCombinedAgain() throws Exception {
    JobConf job = job(OwnSum.class);
    job.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, 1000);
    assertEquals(
        150_000, Agreement.withModel(job, WORDS).counter(TaskCounter.COMBINE_INPUT_RECORDS));
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldApiSum.class})
  void groupingComparator(Class<?> combiner) throws Exception {
    JobConf job = job(combiner);
    job.setMapOutputKeyClass(NameAndTime.class);
    job.set(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS, Comparators.ByName.class.getName());
    Feed feed =
        Feed.of(80_000, 3, random -> new NameAndTime("n" + random.nextInt(50), random.nextLong()));
    Outcome ours = Outcome.ofSpillway(job, feed);
    assertEquals(150, ours.rows.size());
    Agreement.assertSameRows(Outcome.ofStock(job, feed).rows, ours.rows);
  }

  /** Changes its key, skips values, reads some twice, and emits from {@code cleanup}. */
  public static final class Unruly extends Reducer<Text, IntWritable, Text, IntWritable> {
    private int groups;

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      boolean marks = ++groups > 20 && groups % 3 == 0;
      MarkableIterator<IntWritable> iterator = new MarkableIterator<>(values.iterator());
      for (int read = 0; read < groups % 7 && iterator.hasNext(); read++) {
        IntWritable value = iterator.next();
        // Hadoop's mark counts on an unchanged key.
        key.append(new byte[] {'+'}, 0, marks ? 0 : 1);
        context.write(key, value);
      }
      if (marks) {
        iterator.mark();
        for (int pass = 0; pass < 2; pass++) {
          while (iterator.hasNext()) {
            context.write(key, iterator.next());
          }
          iterator.reset();
        }
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text("groups"), new IntWritable(groups));
    }
  }

  @Test
  void anUnrulyCombinerSeesWhatItWouldInStock() throws Exception {
    JobConf job = job(Unruly.class);
    job.setInt(MRJobConfig.IO_SORT_MB, 16);
    job.setInt(MRJobConfig.REDUCE_MARKRESET_BUFFER_SIZE, 1 << 20);
    // Equal keys have equal values, since stock's sort is not stable.
    Feed feed =
        collector -> {
          Random random = new Random(2);
          for (int record = 0; record < 60_000; record++) {
            int number = random.nextInt(Awkward.pick(random, 5, 200, 200));
            collector.collect(new Text("key" + number), new IntWritable(number), number % 2);
          }
        };
    Outcome ours = Outcome.ofSpillway(job, feed);
    Outcome stock = Outcome.ofStock(job, feed);
    Agreement.assertSameRows(stock.rows, ours.rows);
    for (TaskCounter name :
        Arrays.asList(TaskCounter.COMBINE_INPUT_RECORDS, TaskCounter.COMBINE_OUTPUT_RECORDS)) {
      assertEquals(stock.counter(name), ours.counter(name));
    }
  }

  public static final class Doubling extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      for (IntWritable value : values) {
        context.write(key, value);
        context.write(key, new IntWritable(0));
      }
    }
  }

  /** One hot key of 100 MB, which the combiner doubles. */
  public static void main(String[] none) throws Exception {
    JobConf job = job(Doubling.class);
    job.setInt(MRJobConfig.IO_SORT_MB, 512);
    Text key = new Text(new byte[100]);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(MapTaskRig.SPILLWAY, Feed.of(1_000_000, 1, random -> key));
      long[] totals = new long[2];
      OutputReader.read(
          rig,
          (partition, read, value) -> {
            totals[0]++;
            totals[1] += value.readInt();
          });
      System.out.println("native " + rig.spillwayCounter("NATIVE_TASKS") + Arrays.toString(totals));
    }
  }

  @Test
  void aHotKeyInALargeBufferFitsASmallHeap(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.options.add("-Xmx32m");
    assertContains(jvm.run(CombinerTest.class.getName()), "native 1[2000000, 499999500000]");
  }

  public static final class Throwing extends Reducer<Text, IntWritable, Text, IntWritable> {
    static final IOException THROWN = new IOException("the combiner's own");

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException {
      throw THROWN;
    }
  }

  @Test
  void aCombinersExceptionFailsTheTaskAsItself() {
    assertSame(
        Throwing.THROWN,
        assertThrows(IOException.class, () -> Outcome.ofSpillway(job(Throwing.class), WORDS)));
  }

  /** Counts its values, so a second pass gives another result. It also counts its instances. */
  public static final class Counting extends Reducer<Object, IntWritable, Object, IntWritable> {
    static final AtomicInteger INSTANCES = new AtomicInteger();

    @Override
    protected void setup(Context context) {
      INSTANCES.incrementAndGet();
    }

    @Override
    protected void reduce(Object key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int count = 0;
      for (Iterator<IntWritable> each = values.iterator(); each.hasNext(); each.next()) {
        count++;
      }
      context.write(key, new IntWritable(count));
    }
  }

  /** Stock spills these records once, twice, three times and five times. */
  @ParameterizedTest
  @CsvSource({
    "56000, 2, false",
    "56000, 1, false",
    "44000, 2, true",
    "110000, 2, false",
    "120000, 2, false",
    "200000, 1, true"
  })
  void theCombinerRunsAsInStock(int records, int boundMb, boolean hasOwnKey) throws Exception {
    JobConf job = job(Counting.class);
    job.setInt(MRJobConfig.IO_SORT_MB, 2);
    job.setInt("spillway.buffer.mb", boundMb);
    job.setMapOutputKeyClass(hasOwnKey ? NameAndTime.class : Text.class);
    Feed feed =
        Feed.of(
            records,
            3,
            random -> {
              String word = "key" + (10_000 + random.nextInt(20_000));
              return hasOwnKey ? new NameAndTime(word, 0) : new Text(word);
            });
    Counting.INSTANCES.set(0);
    Outcome stock = Outcome.ofStock(job, feed);
    int byStock = Counting.INSTANCES.getAndSet(0);
    Outcome ours = Outcome.ofSpillway(job, feed);
    assertTrue(Counting.INSTANCES.get() <= byStock, Counting.INSTANCES + " against " + byStock);
    assertTrue(ours.outputSize <= 1.05 * stock.outputSize);
    assertEquals(
        stock.counter(TaskCounter.COMBINE_INPUT_RECORDS) > records,
        ours.counter(TaskCounter.COMBINE_INPUT_RECORDS) > records,
        "whether the merge combines");
    if (records < 60_000) {
      assertEquals(3, byStock);
      Agreement.assertSameRows(stock.rows, ours.rows);
    }
  }
}
