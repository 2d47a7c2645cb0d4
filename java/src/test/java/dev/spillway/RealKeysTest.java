package dev.spillway;

import static dev.spillway.InferenceTest.RECORDS;
import static dev.spillway.InferenceTest.assertNative;
import static dev.spillway.InferenceTest.layoutsIn;
import static dev.spillway.InferenceTest.reduce;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.TaskLog;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** While a task infers its order, the job's code sees only the job's keys. */
class RealKeysTest {
  /** Both a map task and a reducer must end with {@code layout}. */
  private static void assertInferredOnBothSides(
      String layout, JobConf job, Function<Random, Object> keys) throws Exception {
    assertEquals(layout, assertNative(job, Feed.of(RECORDS, 2, keys)));
    try (MapOutputs maps = new MapOutputs(job).add(2, 10_000, keys).repeatUpTo(24)) {
      List<String> layouts = layoutsIn(reduce(maps));
      assertEquals(layout, layouts.get(layouts.size() - 1));
    }
  }

  /** The root is 1, and the children of n are 2n and 2n + 1. Nodes go level by level. */
  public static final class TreeNode extends IntWritable {
    /** Never ends for a number below 1. */
    private int depth() {
      int depth = 0;
      for (int node = get(); node != 1; node /= 2) {
        depth++;
      }
      return depth;
    }

    @Override
    public int compareTo(IntWritable other) {
      int byDepth = Integer.compare(depth(), ((TreeNode) other).depth());
      return byDepth != 0 ? byDepth : super.compareTo(other);
    }
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aComparisonThatEndsOnlyForRealKeys() throws Exception {
    Function<Random, Object> keys =
        random -> {
          TreeNode node = new TreeNode();
          node.set(1 + random.nextInt(1_000_000));
          return node;
        };
    assertInferredOnBothSides("int", Outcome.job(TreeNode.class, 2), keys);
  }

  public static final class Pooled implements WritableComparable<Pooled> {
    static final Set<String> POOL = ConcurrentHashMap.newKeySet();
    private String name;
    private int number;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(name);
      out.writeInt(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      name = in.readUTF();
      POOL.add(name);
      number = in.readInt();
    }

    @Override
    public int compareTo(Pooled other) {
      int byName = name.compareTo(other.name);
      return byName != 0 ? byName : Integer.compare(number, other.number);
    }
  }

  @Test
  void aPoolOfNamesHasOnlyTheJobs() throws Exception {
    Function<Random, Object> keys =
        random -> {
          Pooled key = new Pooled();
          key.name = "name" + random.nextInt(20);
          key.number = random.nextInt();
          return key;
        };
    assertInferredOnBothSides("utf,int", Outcome.job(Pooled.class, 2), keys);
    assertEquals(20, Pooled.POOL.size());
  }

  /** A type and a text, as Kylin has them. Its registered comparator cannot be made again. */
  public static final class Typed implements WritableComparable<Typed> {
    static final AtomicInteger ERRORS = new AtomicInteger();

    static {
      WritableComparator.define(Typed.class, new Raw(Arrays.asList((byte) 2, (byte) 3)));
    }

    private byte type;
    private Text text = new Text();

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeByte(type);
      text.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      type = in.readByte();
      text.readFields(in);
    }

    @Override
    public int compareTo(Typed other) {
      throw new AssertionError("the raw method sorts");
    }

    private static final class Raw extends Text.Comparator {
      private final List<Byte> known;

      Raw(List<Byte> known) {
        this.known = known;
      }

      @Override
      public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
        if (!known.contains(b1[s1]) || !known.contains(b2[s2])) {
          ERRORS.incrementAndGet();
        }
        return b1[s1] != b2[s2]
            ? b1[s1] - b2[s2]
            : super.compare(b1, s1 + 1, l1 - 1, b2, s2 + 1, l2 - 1);
      }
    }
  }

  @Test
  void aComparatorReportsNoUnknownType() throws Exception {
    Function<Random, Object> keys =
        random -> {
          Typed key = new Typed();
          key.type = (byte) (2 + random.nextInt(2));
          key.text = Awkward.word(random);
          return key;
        };
    assertInferredOnBothSides("byte,text", Outcome.job(Typed.class, 2), keys);
    assertEquals(0, Typed.ERRORS.get());
  }

  /** Notes each key that the mapper has not emitted, and each pair across partitions. */
  public static final class Guarded implements WritableComparable<Guarded> {
    static final Map<ByteBuffer, Integer> PARTITIONS = new ConcurrentHashMap<>();
    static final Set<String> FAULTS = ConcurrentHashMap.newKeySet();
    static final Set<Thread> READERS = ConcurrentHashMap.newKeySet();

    private NameAndTime key = new NameAndTime();
    private Integer partition;

    static Integer partitionOf(ByteBuffer bytes) {
      Integer partition = PARTITIONS.get(bytes);
      if (partition == null) {
        FAULTS.add("a key that was not emitted");
      }
      return partition;
    }

    static void requireSame(Integer partition, Integer other) {
      if (partition == null || !partition.equals(other)) {
        FAULTS.add("a pair across partitions");
      }
    }

    ByteBuffer bytes() {
      return ByteBuffer.wrap(WritableUtils.toByteArray(key), 0, key.name.getLength() + 9);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      key.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      READERS.add(Thread.currentThread());
      try {
        key.readFields(in);
      } catch (IOException | RuntimeException malformed) {
        FAULTS.add("a malformed key");
        throw malformed;
      }
      partition = partitionOf(bytes());
    }

    @Override
    public int compareTo(Guarded other) {
      requireSame(partition, other.partition);
      return key.compareTo(other.key);
    }

    public static final class Raw extends WritableComparator {
      private final NameAndTime.Raw order = new NameAndTime.Raw();

      @Override
      public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
        requireSame(
            partitionOf(ByteBuffer.wrap(b1, s1, l1)), partitionOf(ByteBuffer.wrap(b2, s2, l2)));
        return order.compare(b1, s1, l1, b2, s2, l2);
      }
    }
  }

  /** Names tie only in the second half, so the layout is revised on the way. */
  private static Feed guarded(int partitions, long seed) {
    return collector -> {
      Random random = new Random(seed);
      Guarded guarded = new Guarded();
      for (int record = 0; record < 2 * RECORDS; record++) {
        long name = record < RECORDS ? random.nextLong() : random.nextInt(500);
        int partition = (int) Math.floorMod(name, (long) partitions);
        guarded.key = new NameAndTime("n" + name, random.nextLong());
        Guarded.PARTITIONS.put(guarded.bytes(), partition);
        collector.collect(guarded, new IntWritable(record), partition);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyEmittedKeysAndOnlyWithinAPartition(boolean isRaw) throws Exception {
    JobConf job = Outcome.job(Guarded.class, 7);
    if (isRaw) {
      job.set(MRJobConfig.KEY_COMPARATOR, Guarded.Raw.class.getName());
    }
    Guarded.READERS.clear();
    try (TaskLog log = new TaskLog()) {
      assertEquals(0, Outcome.ofSpillway(job, guarded(7, 0)).javaOrderTasks);
      List<String> layouts = layoutsIn(log.toString());
      assertTrue(layouts.size() > 1 && layouts.contains(NameAndTime.LAYOUT), log::toString);
    }
    if (isRaw) {
      assertEquals(Collections.singleton(Thread.currentThread()), Guarded.READERS);
    }
    Guarded.PARTITIONS.clear();
    try (MapOutputs maps = new MapOutputs(job).add(MapTaskRig.STOCK, guarded(1, 1)).repeatUpTo(2)) {
      assertTrue(layoutsIn(reduce(maps)).contains(NameAndTime.LAYOUT));
    }
    Guarded.PARTITIONS.clear();
    assertEquals(Collections.emptySet(), Guarded.FAULTS);
  }
}
