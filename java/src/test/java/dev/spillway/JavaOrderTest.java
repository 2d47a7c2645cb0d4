package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.Row;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs whose keys only their own comparator can order. */
class JavaOrderTest {
  private static void assertAgreesInJava(JobConf job, Feed feed) throws Exception {
    Outcome outcome = Agreement.withStock(job, feed);
    assertEquals(1, outcome.javaOrderTasks);
    assertTrue(outcome.hasSpilled());
  }

  private static JobConf inJava(Class<?> keyClass, int partitions, String... settings) {
    JobConf job = Outcome.job(keyClass, partitions, settings);
    job.setBoolean("spillway.key.infer", false);
    return job;
  }

  private static JobConf job(Class<?> keyClass, Class<?> comparator) {
    return inJava(keyClass, 3, MRJobConfig.KEY_COMPARATOR, comparator.getName());
  }

  @Test
  void rawComparator() throws Exception {
    assertAgreesInJava(
        job(NameAndTime.class, NameAndTime.Raw.class), Feed.of(60_000, 3, Awkward::nameAndTime));
  }

  @Test
  void compareToAloneWithAnOversizedKey() throws Exception {
    NameAndTime large = new NameAndTime();
    large.name.set(new byte[2 << 20]);
    Feed small = Feed.of(20_000, 1, Awkward::nameAndTime);
    assertAgreesInJava(inJava(NameAndTime.class, 1), small.then(Feed.ofKeys(large)).then(small));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16})
  void equalKeysWithDifferentBytesKeepTheirOrder(int bufferMb) throws Exception {
    JobConf job = job(Text.class, Comparators.IgnoringCase.class);
    job.setInt(MRJobConfig.IO_SORT_MB, bufferMb);
    Feed repeated = Feed.of(40_000, 3, random -> new Text(Awkward.string(random)));
    assertEquals(1, Agreement.withStock(job, repeated).javaOrderTasks);
    Feed rare =
        Feed.of(
            40_000,
            1,
            random -> new Text(Awkward.pick(random, "a", "A") + random.nextInt(200_000)));
    Agreement.withModel(job, rare);
  }

  public static final class DescendingFloats extends FloatWritable.Comparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return super.compare(b2, s2, l2, b1, s1, l1);
    }
  }

  @Test
  void subclassOfAKnownComparator() throws Exception {
    assertAgreesInJava(
        job(FloatWritable.class, DescendingFloats.class),
        Feed.of(60_000, 3, random -> new FloatWritable((float) Awkward.real(random))));
  }

  public static final class DescendingInt extends IntWritable {
    @Override
    public int compareTo(IntWritable other) {
      return Integer.compare(other.get(), get());
    }
  }

  @Test
  void subclassOfAKnownKey() throws Exception {
    Function<Random, Object> keys =
        random -> {
          DescendingInt key = new DescendingInt();
          key.set(random.nextInt());
          return key;
        };
    assertAgreesInJava(inJava(DescendingInt.class, 3), Feed.of(50_000, 3, keys));
  }

  @Test
  void javaSerialization() throws Exception {
    JobConf job = job(Long.class, JavaSerializationComparator.class);
    job.setStrings(
        "io.serializations",
        JavaSerialization.class.getName(),
        WritableSerialization.class.getName());
    job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.1f);
    assertAgreesInJava(job, Feed.of(3000, 3, Awkward::number));
  }

  @ParameterizedTest
  @ValueSource(classes = {OwnSum.class, IntSumReducer.class})
  void combinerGroupsByTheComparator(Class<?> combiner) throws Exception {
    JobConf job = job(Text.class, Comparators.IgnoringCase.class);
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, combiner.getName());
    assertAgreesInJava(job, Feed.of(80_000, 3, random -> new Text(Awkward.string(random))));
  }

  public static final class Guarded extends Text {
    static {
      WritableComparator.define(
          Guarded.class,
          new Text.Comparator() {
            private final AtomicInteger inside = new AtomicInteger();

            @Override
            public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
              assertEquals(1, inside.incrementAndGet(), "threads inside");
              assertEquals(b1[s1] + 1, l1);
              assertEquals(b2[s2] + 1, l2);
              inside.decrementAndGet();
              return super.compare(b1, s1, l1, b2, s2, l2);
            }
          });
    }
  }

  @Test
  void parallelTasksNeverEnterARegisteredComparatorTogether() throws Exception {
    JobConf job = inJava(Guarded.class, 2, MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    Function<Random, Object> keys =
        random -> {
          Guarded key = new Guarded();
          key.set(Awkward.word(random));
          return key;
        };
    Callable<Outcome> task = () -> Outcome.ofSpillway(job, Feed.of(100_000, 2, keys));
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<Outcome>> outcomes = pool.invokeAll(Collections.nCopies(3, task));
    pool.shutdown();
    for (Future<Outcome> outcome : outcomes) {
      assertEquals(1, outcome.get().javaOrderTasks);
      Agreement.assertSameRows(outcomes.get(0).get().rows, outcome.get().rows);
    }
  }

  public static final class Arbitrary extends Text.Comparator {
    private final Random random = new Random(5);

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return Awkward.pick(random, Integer.MIN_VALUE, 0, Integer.MAX_VALUE);
    }
  }

  @Test
  void noOrderAtAllStillKeepsEveryRecord() throws Exception {
    JobConf job = job(Text.class, Arbitrary.class);
    for (Feed feed :
        Arrays.asList(
            Feed.of(80_000, 3, Awkward::word),
            Feed.of(60_000, 3, random -> new Text("" + random.nextLong())))) {
      Agreement.assertSameRecords(Row.collect(job, feed), Outcome.ofSpillway(job, feed).rows);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void aComparatorsExceptionFailsTheTaskAsItself(int records) {
    RuntimeException thrown = new IllegalStateException();
    JobConf job =
        Comparators.Hooked.job(
            () -> {
              throw thrown;
            });
    Feed feed = Feed.of(records, 2, Awkward::word);
    assertSame(thrown, assertThrows(RuntimeException.class, () -> Outcome.ofSpillway(job, feed)));
  }

  /** Finds keys equal whose last bytes are. */
  public static final class ByLastByte extends Text.Comparator {
    static final AtomicLong CALLS = new AtomicLong();

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      CALLS.incrementAndGet();
      return Byte.compare(b1[s1 + l1 - 1], b2[s2 + l2 - 1]);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 100})
  void kKindsOfKeyTakeAboutNLogKComparisons(int kinds) throws Exception {
    JobConf job = job(Text.class, ByLastByte.class);
    job.setInt(MRJobConfig.IO_SORT_MB, 16);
    int records = 100_000;
    Feed feed =
        Feed.of(
            records, 1, random -> new Text("" + random.nextLong() + (char) random.nextInt(kinds)));
    ByLastByte.CALLS.set(0);
    assertEquals(1, Outcome.ofSpillway(job, feed).javaOrderTasks);
    double perKey = (double) ByLastByte.CALLS.get() / records;
    assertTrue(perKey < Math.max(1.1, Math.log(kinds) / Math.log(2)), perKey + " for each key");
    Agreement.withModel(job, feed);
  }
}
