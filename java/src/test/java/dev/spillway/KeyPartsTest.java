package dev.spillway;

import static dev.spillway.InferenceTest.layoutsIn;
import static dev.spillway.InferenceTest.reduce;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.CellKey;
import dev.spillway.rig.Feed;
import dev.spillway.rig.GroupThenRest;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.TaskLog;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys whose parts have their lengths in earlier fields, or lie inside one block of bytes. */
class KeyPartsTest {
  private static final String LAYOUT = "spillway.key.layout";
  private static final String CELL =
      "vint:length,vint:end,vint:end,vint:end,part,part,part,part,vlong:desc,boolean:desc";
  private static final String GROUP_THEN_REST = "int:skip,bytes,tail";

  /** Enough to fill the sample of a 1 MB buffer, and to spill. */
  private static final int RECORDS = 20_000;

  private static final byte[] LETTERS = {0, 1, 'a', (byte) 0xff};

  /** Few enough kinds that parts often tie, start another, or are empty. */
  private static byte[] part(Random random) {
    return letters(
        random, random.nextInt(200) == 0 ? 120 + random.nextInt(200) : random.nextInt(3));
  }

  private static byte[] letters(Random random, int length) {
    byte[] letters = new byte[length];
    for (int at = 0; at < length; at++) {
      letters[at] = LETTERS[random.nextInt(LETTERS.length)];
    }
    return letters;
  }

  private static CellKey awkward(CellKey key, Random random) {
    Arrays.setAll(key.parts, part -> random.nextBoolean() ? part(random) : new byte[0]);
    key.timestamp = random.nextBoolean() ? random.nextInt(3) - 1 : Awkward.number(random);
    key.isDeleted = random.nextBoolean();
    return key;
  }

  private static CellKey awkwardCell(Random random) {
    return awkward(new CellKey(), random);
  }

  private static BytesWritable awkwardGroup(Random random) {
    return new BytesWritable(GroupThenRest.pack(part(random), part(random)));
  }

  private static JobConf groupsJob(int partitions) {
    return Outcome.job(
        BytesWritable.class, partitions, MRJobConfig.KEY_COMPARATOR, GroupThenRest.class.getName());
  }

  /** Returns the layouts in the task's log. */
  private static List<String> assertNative(JobConf job, Feed feed) throws Exception {
    try (TaskLog log = new TaskLog()) {
      assertEquals(0, Agreement.withStock(job, feed).javaOrderTasks, log::toString);
      return layoutsIn(log.toString());
    }
  }

  private static List<String> assertNativeReduce(JobConf job, Feed... feeds) throws Exception {
    try (MapOutputs maps = new MapOutputs(job)) {
      for (Feed feed : feeds) {
        maps.add(MapTaskRig.STOCK, feed);
      }
      return layoutsIn(reduce(maps));
    }
  }

  private static String last(List<String> layouts) {
    return layouts.get(layouts.size() - 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cells(boolean combines) throws Exception {
    JobConf job = Outcome.job(CellKey.class, 2);
    if (combines) {
      job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    }
    assertEquals(CELL, last(assertNative(job, Feed.of(RECORDS, 2, KeyPartsTest::awkwardCell))));
  }

  @Test
  void partsInsideABytesWritable() throws Exception {
    Feed feed = Feed.of(2 * RECORDS, 2, KeyPartsTest::awkwardGroup);
    assertEquals(Collections.singletonList(GROUP_THEN_REST), assertNative(groupsJob(2), feed));
  }

  @Test
  void bothOnTheReduceSide() throws Exception {
    Function<Random, Object> cells = KeyPartsTest::awkwardCell;
    JobConf job = Outcome.job(CellKey.class, 1);
    assertEquals(
        CELL, last(assertNativeReduce(job, Feed.of(70_000, 1, cells), Feed.of(60_000, 1, cells))));
    Function<Random, Object> groups = KeyPartsTest::awkwardGroup;
    assertEquals(
        GROUP_THEN_REST,
        last(
            assertNativeReduce(
                groupsJob(1), Feed.of(70_000, 1, groups), Feed.of(60_000, 1, groups))));
  }

  @Test
  void bothAsDeclared() throws Exception {
    JobConf job = Outcome.job(CellKey.class, 2, LAYOUT, CELL.replace(":length", ":end"));
    Feed feed = Feed.of(RECORDS, 2, KeyPartsTest::awkwardCell);
    assertEquals(0, Agreement.withStock(job, feed).javaOrderTasks);
    job = groupsJob(2);
    job.set(LAYOUT, GROUP_THEN_REST);
    feed = Feed.of(RECORDS, 2, KeyPartsTest::awkwardGroup);
    assertEquals(0, Agreement.withStock(job, feed).javaOrderTasks);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "vint:length,vint:length,vint:length,vint:length,part,part,part,part,vlong:desc",
        "byte:end,byte:end,byte:end,byte:end,part,part,part,part,vlong:desc,boolean:desc",
        "long:length,part"
      })
  void wrongLengthsCostOnlyTime(String layout) throws Exception {
    JobConf job = Outcome.job(CellKey.class, 2, LAYOUT, layout);
    Feed feed = Feed.of(5000, 2, KeyPartsTest::awkwardCell);
    assertEquals(1, Agreement.withStock(job, feed).javaOrderTasks);
  }

  /** What all of a task's first cells have in common, and its later ones do not. */
  enum AtFirst {
    NO_ROW((key, random) -> key.parts[0] = new byte[0]),
    NO_FAMILY((key, random) -> key.parts[1] = new byte[0]),
    NO_VISIBILITY((key, random) -> key.parts[3] = new byte[0]),
    ONLY_A_ROW((key, random) -> Arrays.fill(key.parts, 1, 4, new byte[0])),
    EQUAL_LENGTHS((key, random) -> Arrays.setAll(key.parts, part -> letters(random, 2))),
    SHORT_PARTS(
        (key, random) -> Arrays.setAll(key.parts, part -> letters(random, random.nextInt(3)))),
    DISTINCT_ROWS((key, random) -> key.parts[0] = letters(random, 20 + random.nextInt(5))),
    ONE_TIMESTAMP((key, random) -> key.timestamp = Long.MAX_VALUE),
    SMALL_TIMESTAMPS((key, random) -> key.timestamp = random.nextInt(100)),
    NONE_DELETED((key, random) -> key.isDeleted = false);

    private final BiConsumer<CellKey, Random> change;

    AtFirst(BiConsumer<CellKey, Random> change) {
      this.change = change;
    }

    CellKey draw(Random random) {
      CellKey key = awkwardCell(random);
      change.accept(key, random);
      return key;
    }
  }

  @ParameterizedTest
  @EnumSource
  void cellsThatVaryOnlyLater(AtFirst first) throws Exception {
    Feed feed =
        Feed.of(12_000, 2, first::draw).then(Feed.of(RECORDS, 2, KeyPartsTest::awkwardCell));
    assertEquals(CELL, last(assertNative(Outcome.job(CellKey.class, 2), feed)));
  }

  /** Four zeros can be read in too many ways, so this task may end in Java. */
  @Test
  void cellsThatHaveNoPartsAtFirstAreSortedAllTheSame() throws Exception {
    Feed empty =
        Feed.of(
            12_000,
            2,
            random -> {
              CellKey key = awkwardCell(random);
              Arrays.fill(key.parts, new byte[0]);
              return key;
            });
    Agreement.withStock(
        Outcome.job(CellKey.class, 2), empty.then(Feed.of(RECORDS, 2, KeyPartsTest::awkwardCell)));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4})
  void groupsWhoseLengthVariesOnlyLater(int length) throws Exception {
    Feed first =
        Feed.of(
            RECORDS,
            2,
            random -> new BytesWritable(GroupThenRest.pack(letters(random, length), part(random))));
    List<String> layouts =
        assertNative(groupsJob(2), first.then(Feed.of(RECORDS, 2, KeyPartsTest::awkwardGroup)));
    assertTrue(layouts.size() > 1, layouts::toString);
    assertEquals(GROUP_THEN_REST, last(layouts));
  }

  /** Reads all its parts with one call. */
  public static final class ReadAtOnce extends CellKey {
    @Override
    public void readFields(DataInput in) throws IOException {
      int[] bounds = new int[parts.length + 1];
      for (int part = 0; part < parts.length; part++) {
        bounds[part + 1] = WritableUtils.readVInt(in);
      }
      byte[] all = new byte[bounds[parts.length]];
      in.readFully(all);
      Arrays.setAll(parts, part -> Arrays.copyOfRange(all, bounds[part], bounds[part + 1]));
      timestamp = WritableUtils.readVLong(in);
      isDeleted = in.readBoolean();
    }
  }

  @Test
  void partsThatAreReadAsOneBlock() throws Exception {
    Feed feed = Feed.of(RECORDS, 2, random -> awkward(new ReadAtOnce(), random));
    assertEquals(CELL, last(assertNative(Outcome.job(ReadAtOnce.class, 2), feed)));
  }

  /** Has lengths of several widths, with its timestamp among them, and its row last. */
  public static final class LengthsFirst extends CellKey {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeByte(parts[1].length);
      out.writeLong(timestamp);
      out.writeShort(parts[2].length);
      out.writeInt(parts[0].length);
      out.write(parts[1]);
      out.write(parts[2]);
      out.write(parts[0]);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      parts[1] = new byte[in.readUnsignedByte()];
      timestamp = in.readLong();
      parts[2] = new byte[in.readUnsignedShort()];
      parts[0] = new byte[in.readInt()];
      parts[3] = new byte[0];
      in.readFully(parts[1]);
      in.readFully(parts[2]);
      in.readFully(parts[0]);
    }
  }

  @Test
  void lengthsOfAnyWidthAndPartsOfAnyRank() throws Exception {
    Feed feed =
        Feed.of(
            RECORDS,
            2,
            random -> {
              CellKey key = awkward(new LengthsFirst(), random);
              key.parts[1] = Arrays.copyOf(key.parts[1], Math.min(key.parts[1].length, 255));
              return key;
            });
    assertEquals(
        "byte:length,long:desc:4,short:length,int:length,part:2,part:3,part:1",
        last(assertNative(Outcome.job(LengthsFirst.class, 2), feed)));
  }
}
