package dev.spillway;

import static dev.spillway.InferenceTest.RECORDS;
import static dev.spillway.InferenceTest.layoutsIn;
import static dev.spillway.InferenceTest.reduce;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.LayoutKey;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.TaskLog;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sample cannot show, later keys settle, and the task's order stays native. */
class RevisionTest {
  private static final List<String> NAME_THEN_TIME = Arrays.asList("text", NameAndTime.LAYOUT);

  /** Returns the layouts in the task's log. */
  private static List<String> assertNative(JobConf job, Feed feed) throws Exception {
    try (TaskLog log = new TaskLog()) {
      assertEquals(0, Agreement.withModel(job, feed).javaOrderTasks, log::toString);
      return layoutsIn(log.toString());
    }
  }

  /** Distinct names, which are the same each time. */
  private static Feed names(int count, int partition, long time) {
    return collector -> {
      Random random = new Random(1);
      for (int record = 0; record < count; record++) {
        NameAndTime key = new NameAndTime("" + random.nextLong(), time + random.nextInt(9));
        collector.collect(key, new IntWritable(record), partition);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "dev.spillway.rig.OwnSum"})
  void lateTiesInASort(String combiner) throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 2, MRJobConfig.IO_SORT_MB, "4");
    if (!combiner.isEmpty()) {
      job.set(MRJobConfig.COMBINE_CLASS_ATTR, combiner);
    }
    Feed feed = names(20_000, 0, 0).then(Feed.of(10_000, 2, Awkward::nameAndTime));
    assertEquals(NAME_THEN_TIME, assertNative(job, feed));
    if (combiner.isEmpty()) {
      assertFalse(Outcome.ofSpillway(job, feed).hasSpilled());
    }
  }

  @Test
  void tiesOnlyBetweenSpills() throws Exception {
    // No buffer has a name twice in one partition.
    Feed feed = names(RECORDS, 0, 0).then(names(RECORDS, 1, 0)).then(names(100, 0, 100));
    assertEquals(NAME_THEN_TIME, assertNative(Outcome.job(NameAndTime.class, 2), feed));
  }

  @Test
  void tiesOnlyBetweenMaps() throws Exception {
    try (MapOutputs maps = new MapOutputs(Outcome.job(NameAndTime.class, 1))) {
      maps.add(MapTaskRig.STOCK, names(80_000, 0, 0));
      // Only a few of a large segment's keys are in the sample.
      maps.add(MapTaskRig.STOCK, Feed.ofKeys(new NameAndTime("" + new Random(1).nextLong(), 100)));
      assertEquals(NAME_THEN_TIME, layoutsIn(reduce(maps)));
    }
  }

  @Test
  void theSampleFindsFewTiesAmongManyKeys() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 16, MRJobConfig.IO_SORT_MB, "32");
    Feed feed =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 100_000; record++) {
            int name = random.nextInt(3_000_000);
            NameAndTime key = new NameAndTime("n" + name, random.nextInt(1 << 30));
            collector.collect(key, new IntWritable(record), name % 16);
          }
        };
    assertEquals(Arrays.asList(NameAndTime.LAYOUT), assertNative(job, feed));
  }

  @Test
  void anInterruptedMapperGetsPastItsSample() throws Exception {
    Feed keys = Feed.of(8000, 1, Awkward::nameAndTime);
    Feed feed =
        collector -> {
          Thread.currentThread().interrupt();
          try {
            keys.into(collector);
          } finally {
            assertTrue(Thread.interrupted());
          }
        };
    assertEquals(NameAndTime.LAYOUT, assertNative(Outcome.job(NameAndTime.class, 1), feed).get(0));
  }

  @Test
  void aLargeFirstValueAmongManyPartitions() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 200);
    job.setMapOutputValueClass(BytesWritable.class);
    Feed feed =
        collector -> {
          Random random = new Random(1);
          for (int record = 0; record < 5000; record++) {
            BytesWritable value = new BytesWritable(new byte[record == 0 ? 600 << 10 : 0]);
            collector.collect(Awkward.nameAndTime(random), value, random.nextInt(200));
          }
        };
    assertTrue(assertNative(job, feed).size() > 1);
  }

  @Test
  void revisionsEnd() throws Exception {
    int fields = 60;
    LayoutKey.use(String.join(",", Collections.nCopies(fields, "long:desc")));
    Feed oneFieldAtATime =
        collector -> {
          LayoutKey key = new LayoutKey();
          for (int record = 0; record < 600 * fields; record++) {
            ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * fields);
            bytes.putLong(Long.BYTES * (record / 600), 1 + record % 600);
            key.readFields(new DataInputStream(new ByteArrayInputStream(bytes.array())));
            collector.collect(key, new IntWritable(record), 0);
          }
        };
    JobConf job = Outcome.job(LayoutKey.class, 1);
    job.set(MRJobConfig.KEY_COMPARATOR, DescendingBytes.class.getName());
    try (TaskLog log = new TaskLog()) {
      assertEquals(1, Agreement.withModel(job, oneFieldAtATime).javaOrderTasks, log::toString);
      assertEquals(32, log.toString().split(InferenceTest.REVISED).length - 1);
    }
  }

  public static final class DescendingBytes extends WritableComparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return compareBytes(b2, s2, l2, b1, s1, l1);
    }
  }

  /** Its first keys look simpler than they are. */
  public static final class Event implements WritableComparable<Event> {
    private static final Comparator<Event> ORDER =
        Comparator.<Event>comparingInt(event -> -event.day)
            .thenComparing(event -> event.count)
            .thenComparing(event -> event.place, Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(event -> event.note)
            .thenComparing(event -> event.name, Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(event -> event.id, Integer::compareUnsigned);

    private int day = 7;
    private int count;
    private Long place;
    private String note = "";
    private String name;
    private int id;

    static Event usual(Random random) {
      Event event = new Event();
      event.count = random.nextInt(5);
      event.name = "n" + random.nextInt(30);
      event.id = random.nextInt(1_000_000);
      return event;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(day);
      WritableUtils.writeVInt(out, count);
      out.writeBoolean(place != null);
      if (place != null) {
        out.writeLong(place);
      }
      out.writeUTF(note);
      out.writeBoolean(name == null);
      if (name != null) {
        Text.writeString(out, name);
      }
      out.writeInt(id);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      day = in.readInt();
      count = WritableUtils.readVInt(in);
      place = in.readBoolean() ? in.readLong() : null;
      note = in.readUTF();
      name = in.readBoolean() ? null : Text.readString(in);
      id = in.readInt();
    }

    @Override
    public int compareTo(Event other) {
      return ORDER.compare(this, other);
    }
  }

  enum Surprise {
    A_FIELD_THAT_NEVER_VARIED("int:desc", (event, random) -> event.day = random.nextInt(9)),
    A_LARGE_VINT("vlong", (event, random) -> event.count = random.nextInt(100_000)),
    A_FIELD_THAT_WAS_NEVER_THERE(
        "long:if", (event, random) -> event.place = random.nextInt(2000) - 1000L),
    A_STRING_THAT_WAS_ALWAYS_EMPTY("utf,", (event, random) -> event.note = Awkward.string(random)),
    A_FIELD_THAT_WAS_ALWAYS_THERE("text:unless", (event, random) -> event.name = null),
    MORE_THAN_ASCII("text:utf16", (event, random) -> event.name = Awkward.string(random)),
    A_HIGH_BIT("fixed(4)", (event, random) -> event.id = random.nextInt());

    final String field;
    final BiConsumer<Event, Random> change;

    Surprise(String field, BiConsumer<Event, Random> change) {
      this.field = field;
      this.change = change;
    }

    Event draw(Random random) {
      Event event = Event.usual(random);
      if (random.nextBoolean()) {
        change.accept(event, random);
      }
      return event;
    }
  }

  @ParameterizedTest
  @EnumSource
  void valuesThatTheSampleLacked(Surprise surprise) throws Exception {
    Feed feed = Feed.of(10_000, 2, Event::usual).then(Feed.of(15_000, 2, surprise::draw));
    List<String> layouts = assertNative(Outcome.job(Event.class, 2), feed);
    assertTrue(
        !layouts.get(0).contains(surprise.field)
            && layouts.get(layouts.size() - 1).contains(surprise.field),
        layouts::toString);
  }

  @Test
  void allOfThemInOneTask() throws Exception {
    Feed feed = Feed.of(10_000, 2, Event::usual);
    for (Surprise surprise : Surprise.values()) {
      feed = feed.then(Feed.of(5000, 2, surprise::draw));
    }
    JobConf job = Outcome.job(Event.class, 2);
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    assertTrue(assertNative(job, feed).size() > 3);
  }
}
