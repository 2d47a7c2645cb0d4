package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.LateKeys;
import dev.spillway.rig.LayoutKey;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.Row;
import dev.spillway.rig.TaskLog;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.examples.SecondarySort;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders that nobody has declared. */
class InferenceTest {
  static final String INFERRED = "Spillway has inferred spillway.key.layout=";
  static final String REVISED = "have revised that to spillway.key.layout=";
  static final String HANDED_OVER = "not in the order of the inferred layout";

  /** Enough of the shortest keys to fill the sample of a 1 MB buffer, and to spill. */
  static final int RECORDS = 30_000;

  /** Returns the last layout in the task's log. */
  static String assertNative(JobConf job, Feed feed) throws Exception {
    try (TaskLog log = new TaskLog()) {
      assertEquals(0, Agreement.withModel(job, feed).javaOrderTasks, log::toString);
      List<String> layouts = layoutsIn(log.toString());
      return layouts.get(layouts.size() - 1);
    }
  }

  /** The inferred layout and its revisions, of a task that has kept a native order. */
  static List<String> layoutsIn(String log) {
    assertTrue(log.contains(INFERRED) && !log.contains(HANDED_OVER), log);
    return Stream.of(log.split(INFERRED + "|" + REVISED))
        .skip(1)
        .map(rest -> rest.split("\\s")[0])
        .collect(Collectors.toList());
  }

  private static void assertInJava(JobConf job, Feed feed, String... logged) throws Exception {
    try (TaskLog log = new TaskLog()) {
      assertEquals(1, Agreement.withModel(job, feed).javaOrderTasks, log::toString);
      assertContains(log.toString(), logged);
    }
  }

  /** Returns the reducer's log. */
  static String reduce(MapOutputs maps, String... settings) throws Exception {
    try (ReduceTaskRig rig = new ReduceTaskRig(maps, settings);
        TaskLog log = new TaskLog()) {
      Agreement.withStocksMerge(rig, maps);
      return log.toString();
    }
  }

  @Test
  void everyTypeInRandomLayouts() throws Exception {
    Random random = new Random(8);
    for (String type : LayoutKey.TYPES.keySet()) {
      String layout =
          LayoutKey.drawLayout(random, type + Awkward.pick(random, "", ":desc", ":skip"));
      LayoutKey.use(layout);
      assertDoesNotThrow(
          () -> assertNative(Outcome.job(LayoutKey.class, 2), Feed.of(9000, 2, LayoutKey::new)),
          layout);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "text,long:desc",
        "zigzag,zigzag",
        "vlong:desc,byte,short",
        "utf:3,int:skip,double:desc:1,bytes:2",
        "text:utf16,bytes:utf16:desc",
        "boolean:desc,text:unless,boolean,int:if,float:if:desc,long",
        "int,tail:desc"
      })
  void theLogHasTheLayoutAsAUserWouldDeclareIt(String layout) throws Exception {
    LayoutKey.use(layout);
    assertEquals(
        layout, assertNative(Outcome.job(LayoutKey.class, 2), Feed.of(12_000, 2, LayoutKey::new)));
  }

  @Test
  void secondarySortsRegisteredComparator() throws Exception {
    Function<Random, Object> keys =
        random -> {
          SecondarySort.IntPair pair = new SecondarySort.IntPair();
          pair.set(random.nextInt(100) - 50, (int) Awkward.number(random));
          return pair;
        };
    assertEquals(
        "tail",
        assertNative(Outcome.job(SecondarySort.IntPair.class, 2), Feed.of(RECORDS, 2, keys)));
  }

  /** As Nutch has it. */
  public static final class DecreasingFloats extends FloatWritable.Comparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return super.compare(b2, s2, l2, b1, s1, l1);
    }
  }

  /** As Cascading has it for typed tuples. */
  public static final class AsBytes extends WritableComparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return compareBytes(b1, s1, l1, b2, s2, l2);
    }
  }

  private static JobConf job(Class<?> keyClass, Class<?> comparator) {
    return Outcome.job(keyClass, 2, MRJobConfig.KEY_COMPARATOR, comparator.getName());
  }

  @Test
  void theRawMethodOfTheJobsComparatorCounts() throws Exception {
    Feed floats = Feed.of(RECORDS, 2, random -> new FloatWritable((float) Awkward.real(random)));
    assertEquals(
        "float:desc", assertNative(job(FloatWritable.class, DecreasingFloats.class), floats));
    Feed names = Feed.of(RECORDS, 2, Awkward::nameAndTime);
    assertEquals("tail", assertNative(job(NameAndTime.class, AsBytes.class), names));
  }

  @Test
  void keysOfAnotherSerializationAsBytes() throws Exception {
    JobConf job = job(String.class, AsBytes.class);
    job.setStrings(
        "io.serializations",
        JavaSerialization.class.getName(),
        WritableSerialization.class.getName());
    assertEquals("tail", assertNative(job, Feed.of(RECORDS, 2, Awkward::string)));
  }

  @Test
  void theLogSaysWhyThereIsNoLayout() throws Exception {
    Feed strings = Feed.of(RECORDS, 2, random -> new Text(Awkward.string(random)));
    assertInJava(job(Text.class, Comparators.IgnoringCase.class), strings, "infers no layout");
    assertInJava(
        Outcome.job(NameAndTime.class, 2), Feed.of(500, 2, Awkward::nameAndTime), "too few keys");
    assertInJava(
        Outcome.job(NameAndTime.class, 2, "spillway.key.infer", " False "),
        Feed.of(RECORDS, 2, Awkward::nameAndTime),
        "order: in Java");
  }

  @Test
  void longKeysAreOrderedInJavaOnBothSides() throws Exception {
    Function<Random, Object> keys =
        random -> {
          byte[] key = new byte[5000];
          random.nextBytes(key);
          return new BytesWritable(key);
        };
    JobConf job = job(BytesWritable.class, AsBytes.class);
    assertInJava(job, Feed.of(500, 2, keys), "too long");
    job.setNumReduceTasks(1);
    try (MapOutputs maps = new MapOutputs(job).add(2, 300, keys)) {
      assertContains(reduce(maps), "too long");
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NULL")
  void aGuessThatTurnsWrongLate(LateKeys late) throws Exception {
    Feed usual = Feed.of(RECORDS, 2, LateKeys::usual);
    Feed feed = usual.then(Feed.ofKeys(late.rareKeys())).then(usual);
    JobConf job = late.job(2);
    assertNative(job, usual);
    assertInJava(job, feed, INFERRED, HANDED_OVER);
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    assertInJava(job, feed, INFERRED, HANDED_OVER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "dev.spillway.rig.OwnSum"})
  void spillsThatAreEachSortedButMergeWrongly(String combiner) throws Exception {
    JobConf job = LateKeys.WILDCARD.job(2);
    if (!combiner.isEmpty()) {
      job.set(MRJobConfig.COMBINE_CLASS_ATTR, combiner);
    }
    Feed otherPartition =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 2 * RECORDS; record++) {
            collector.collect(LateKeys.usual(random), new IntWritable(record), 1);
          }
        };
    Feed wildcard = Feed.ofKeys(LateKeys.WILDCARD.rareKeys()[2]);
    assertInJava(
        job, Feed.of(RECORDS, 1, LateKeys::usual).then(otherPartition).then(wildcard), HANDED_OVER);
  }

  @Test
  void oneWrongPairInAMillion() throws Exception {
    Object[] rare = LateKeys.ONE_PAIR.rareKeys();
    Feed feed =
        Feed.ofKeys(rare[0])
            .then(Feed.of(1_000_000, 1, LateKeys::usual))
            .then(Feed.ofKeys(rare[2]));
    assertInJava(
        LateKeys.ONE_PAIR.job(1, MRJobConfig.IO_SORT_MB, "16"), feed, INFERRED, HANDED_OVER);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NULL")
  void aReducersGuessThatTurnsWrongLate(LateKeys late) throws Exception {
    JobConf job = late.job(1);
    try (MapOutputs maps = new MapOutputs(job).add(2, 8000, LateKeys::usual).repeatUpTo(20)) {
      String log = reduce(maps);
      assertTrue(log.contains(INFERRED) && !log.contains(HANDED_OVER), log);
      // Each of these segments is sorted under the guess too.
      for (Object key : late.rareKeys()) {
        maps.add(MapTaskRig.STOCK, Feed.ofKeys(key));
      }
      assertContains(reduce(maps), INFERRED, HANDED_OVER);
      job.setCombinerClass(OldApiSum.class);
      assertContains(
          reduce(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "2000000"), INFERRED, HANDED_OVER);
    }
  }

  /** Unlike the other late keys, it is where a layout puts it. */
  @Test
  void aLateNullLeavesTheOrderNativeOnBothSides() throws Exception {
    Object[] rare = LateKeys.NULL.rareKeys();
    Feed usual = Feed.of(RECORDS, 2, LateKeys::usual);
    Feed feed = usual.then(Feed.ofKeys(rare)).then(usual);
    JobConf job = LateKeys.NULL.job(2);
    assertEquals("boolean,utf", assertNative(job, feed));
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    assertEquals("boolean,utf", assertNative(job, feed));
    job = LateKeys.NULL.job(1);
    try (MapOutputs maps = new MapOutputs(job).add(2, 8000, LateKeys::usual).repeatUpTo(20)) {
      for (Object key : rare) {
        maps.add(MapTaskRig.STOCK, Feed.ofKeys(key));
      }
      assertEquals("boolean,utf", layoutsIn(reduce(maps)).get(0));
      job.setCombinerClass(OldApiSum.class);
      String log = reduce(maps, MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, "2000000");
      assertEquals("boolean,utf", layoutsIn(log).get(0));
    }
  }

  /** Takes only keys that the mapper has made. After any other, the object is broken for good. */
  public static final class Touchy implements WritableComparable<Touchy> {
    static final AtomicInteger REFUSALS = new AtomicInteger();

    static {
      WritableComparator.define(Touchy.class, new Raw());
    }

    private long number;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readLong();
      if (number == 0) {
        REFUSALS.incrementAndGet();
        throw new AssertionError("no key is 0");
      }
    }

    @Override
    public int compareTo(Touchy other) {
      return Long.compare(number, other.number);
    }

    static final class Raw extends WritableComparator {
      private boolean isBroken;

      @Override
      public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
        long first = readLong(b1, s1);
        long second = readLong(b2, s2);
        if (first < 1000 || second < 1000) {
          REFUSALS.incrementAndGet();
          isBroken = true;
          throw new IllegalStateException("a key that no mapper made");
        }
        assertFalse(isBroken && this == WritableComparator.get(Touchy.class));
        return Long.compare(second, first);
      }
    }
  }

  @Test
  void aRegisteredComparatorThatBreaksOnOtherKeysSeesNone() throws Exception {
    Touchy key = new Touchy();
    Feed feed =
        Feed.of(
            RECORDS,
            2,
            random -> {
              key.number = 1000 + random.nextInt(1_000_000);
              return key;
            });
    try (TaskLog log = new TaskLog()) {
      assertEquals("long:desc", assertNative(Outcome.job(Touchy.class, 2), feed));
      assertFalse(log.toString().matches("(?s).*(WARN|ERROR|Exception).*"), log::toString);
    }
    assertEquals(0, Touchy.REFUSALS.get());
  }

  /** An order for the sample, and then for nothing. */
  public static final class Fickle extends IntWritable.Comparator {
    private final Random random = new Random(1);
    private int calls;

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return ++calls < 2000 ? super.compare(b1, s1, l1, b2, s2, l2) : random.nextInt(3) - 1;
    }
  }

  @Test
  void aComparatorThatIsNotAnOrderEndsWithEveryRecord() throws Exception {
    JobConf job = job(IntWritable.class, Fickle.class);
    Feed feed = Feed.of(3 * RECORDS, 2, random -> new IntWritable(random.nextInt()));
    try (TaskLog log = new TaskLog()) {
      Agreement.assertSameRecords(Row.collect(job, feed), Outcome.ofSpillway(job, feed).rows);
      assertContains(log.toString(), INFERRED, HANDED_OVER);
    }
  }

  /** Its rare keys count on the class of the input that Hadoop gives them. */
  public static final class Casting extends LongWritable {
    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      if (get() == -1) {
        assertEquals(0, ((DataInputBuffer) in).available());
      }
    }
  }

  @Test
  void aKeyMayCastItsInput() throws Exception {
    Casting key = new Casting();
    Feed feed =
        Feed.of(
            RECORDS,
            2,
            random -> {
              key.set(random.nextInt(10_000) == 0 ? -1 : random.nextInt(1_000_000));
              return key;
            });
    assertEquals("long", assertNative(Outcome.job(Casting.class, 2), feed));
  }

  /** Two large numbers after their count, and bytes after their length. */
  public static final class Counted implements WritableComparable<Counted> {
    static final AtomicInteger LONGEST = new AtomicInteger();
    private int[] numbers;
    private int length;

    @Override
    public void write(DataOutput out) throws IOException {
      for (int number : new int[] {2, numbers[0], numbers[1], 1}) {
        out.writeInt(number);
      }
      out.write(0);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      numbers = new int[in.readInt()];
      for (int at = 0; at < numbers.length; at++) {
        numbers[at] = in.readInt();
      }
      length = in.readInt();
      LONGEST.accumulateAndGet(length, Math::max);
      in.readFully(new byte[Math.min(length, 100)]);
    }

    @Override
    public int compareTo(Counted other) {
      return Integer.compare(numbers[1], other.numbers[1]);
    }
  }

  @Test
  void noKeyTakesItsDataForALength() throws Exception {
    Counted key = new Counted();
    Function<Random, Object> keys =
        random -> {
          key.numbers = random.ints(2, 1 << 29, 1 << 30).toArray();
          return key;
        };
    assertEquals(
        "int,int:skip,int", assertNative(Outcome.job(Counted.class, 2), Feed.of(RECORDS, 2, keys)));
    assertTrue(Counted.LONGEST.get() < 1000);
  }

  @Test
  void aLargeFirstRecordIsSampleEnough() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 1);
    job.setMapOutputValueClass(BytesWritable.class);
    Feed feed =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 1000; record++) {
            collector.collect(
                new NameAndTime("n" + random.nextInt(50), random.nextLong()),
                new BytesWritable(new byte[record == 0 ? 1 << 20 : 0]),
                0);
          }
        };
    assertEquals(NameAndTime.LAYOUT, assertNative(job, feed));
  }
}
