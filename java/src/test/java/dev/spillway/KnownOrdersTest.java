package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Jars;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.mapreduce.KeyOnlyCellComparable;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each key type with a native order, against its real comparator. */
class KnownOrdersTest {
  static List<Function<Random, Object>> keyTypes() {
    return Arrays.asList(
        Awkward::text,
        random -> new BytesWritable(Awkward.bytes(random)),
        random -> new IntWritable((int) Awkward.number(random)),
        random -> new LongWritable(Awkward.number(random)),
        random -> new ShortWritable((short) Awkward.number(random)),
        random -> new ByteWritable((byte) Awkward.number(random)),
        random -> new BooleanWritable(random.nextBoolean()),
        random -> new FloatWritable((float) Awkward.real(random)),
        random -> new DoubleWritable(Awkward.real(random)),
        random -> new VIntWritable((int) Awkward.number(random)),
        random -> new VLongWritable(Awkward.number(random)),
        random -> NullWritable.get(),
        random -> new MD5Hash(Arrays.copyOf(Awkward.bytes(random), MD5Hash.MD5_LEN)),
        random -> new HiveKey(Awkward.bytes(random), 0),
        random -> new ImmutableBytesWritable(Awkward.bytes(random)));
  }

  @ParameterizedTest
  @MethodSource("keyTypes")
  void agreesWithStock(Function<Random, Object> keys) throws Exception {
    JobConf job = Outcome.job(keys.apply(new Random(0)).getClass(), 3);
    job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.2f);
    Outcome outcome = Agreement.withStock(job, Feed.of(30_000, 3, keys));
    assertEquals(0, outcome.javaOrderTasks);
    assertTrue(outcome.hasSpilled());
  }

  private static KeyValue cell(Random random) {
    Supplier<byte[]> part =
        () ->
            Awkward.pick(
                random,
                new byte[0],
                new byte[] {1},
                Arrays.copyOf(Awkward.bytes(random), random.nextInt(4)));
    KeyValue cell =
        new KeyValue(
            part.get(),
            part.get(),
            part.get(),
            Awkward.pick(random, 0L, 1L, Awkward.number(random) >>> 1),
            Awkward.pick(
                random, KeyValue.Type.Put, KeyValue.Type.DeleteFamily, KeyValue.Type.Maximum),
            part.get());
    cell.setSequenceId(random.nextInt(3));
    return cell;
  }

  @Test
  @SuppressWarnings("deprecation")
  void hbasesCells() throws Exception {
    for (Function<Random, Object> keys :
        Arrays.<Function<Random, Object>>asList(
            random -> new KeyOnlyCellComparable(cell(random)),
            random -> new Import.CellWritableComparable(cell(random)),
            random -> new Import.KeyValueWritableComparable(cell(random)))) {
      JobConf job =
          Outcome.job(keys.apply(new Random(0)).getClass(), 1, "spillway.key.infer", "false");
      Outcome outcome = Agreement.withStock(job, Feed.of(25_000, 1, keys));
      assertTrue(outcome.javaOrderTasks == 0 && outcome.hasSpilled());
    }
  }

  @Test
  void decreasingLongs() throws Exception {
    JobConf job = Outcome.job(LongWritable.class, 2);
    job.setOutputKeyComparatorClass(LongWritable.DecreasingComparator.class);
    Feed feed = Feed.of(50_000, 2, random -> new LongWritable(Awkward.number(random)));
    assertEquals(0, Agreement.withStock(job, feed).javaOrderTasks);
  }

  @Test
  void knownComparatorOnAnotherKeyClass() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 2);
    job.setOutputKeyComparatorClass(Text.Comparator.class);
    assertEquals(
        0, Agreement.withStock(job, Feed.of(40_000, 2, Awkward::nameAndTime)).javaOrderTasks);
  }

  @Test
  void theJarLinksToNoTool() throws Exception {
    Jars.read(Jars.spillway())
        .forEach(
            (name, bytes) -> {
              for (String tool :
                  Arrays.asList("hadoop/hive", "hadoop/hbase", "apache/avro", "apache/pig")) {
                assertFalse(bytes.contains(tool), name);
              }
            });
  }
}
