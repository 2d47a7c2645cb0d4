package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.Row;
import dev.spillway.rig.TaskLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.pig.backend.hadoop.DateTimeWritable;
import org.apache.pig.backend.hadoop.HDataType;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.io.NullableBytesWritable;
import org.apache.pig.impl.io.NullablePartitionWritable;
import org.apache.pig.impl.io.NullableTuple;
import org.apache.pig.impl.io.PigNullableWritable;
import org.apache.pig.impl.util.ObjectSerializer;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pig's keys, against its own comparators. */
class PigOrderTest {
  private static final String PIG = "org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.";
  private static final String TEZ = "PigWritableComparators$Pig";
  private static final int RECORDS = 8000;

  private static final List<String> SCALARS =
      Arrays.asList(
          "boolean", "int", "long", "float", "double", "datetime", "bytearray", "chararray");

  @BeforeAll
  static void listTimeZones() {
    DateTimeWritable.setupAvailableZoneIds();
  }

  /** Few values of each type, so that later fields and the index get to decide. */
  private static Object value(String type, Random seeds) {
    Random random = new Random(seeds.nextInt(Awkward.pick(seeds, 3, 500)) * 7919L);
    random.nextLong();
    switch (seeds.nextInt(8) == 0 ? "null" : type) {
      case "boolean":
        return random.nextBoolean();
      case "byte":
        return (byte) Awkward.number(random);
      case "int":
        return (int) Awkward.pick(random, Awkward.number(random), 0L, 1L).longValue();
      case "long":
        return Awkward.pick(random, Awkward.number(random), Awkward.number(random), 0L, 1L);
      case "float":
        return (float) Awkward.real(random);
      case "double":
        return Awkward.real(random);
      case "biginteger":
        return BigInteger.valueOf(Awkward.number(random));
      case "bigdecimal":
        return BigDecimal.valueOf(Awkward.number(random), seeds.nextInt(3));
      case "datetime":
        return new DateTime(
            random.nextInt() * 1000L, DateTimeZone.forOffsetHours(seeds.nextInt(3)));
      case "bytearray":
        return new DataByteArray(random.nextInt(20) == 0 ? new byte[300] : Awkward.bytes(random));
      case "chararray":
        return Awkward.string(random);
      case "tuple":
        return tuple(seeds, Awkward.pick(seeds, 0, 1, 1, 2, 2, 11));
      case "any":
        return value(
            seeds.nextInt(9) == 0
                ? Awkward.pick(seeds, "byte", "tuple")
                : SCALARS.get(seeds.nextInt(SCALARS.size())),
            seeds);
      default:
        return null;
    }
  }

  private static Tuple tuple(Random random, int size) {
    Tuple tuple = TupleFactory.getInstance().newTuple();
    while (tuple.size() < size) {
      tuple.append(value(size > 3 ? "boolean" : Awkward.pick(random, "boolean", "any"), random));
    }
    return tuple;
  }

  private static PigNullableWritable key(Object value, byte type, int index) {
    try {
      PigNullableWritable key = HDataType.getWritableComparableTypes(value, type);
      key.setIndex((byte) index);
      return key;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static int index(Random random) {
    return random.nextInt(3) | Awkward.pick(random, 0, 0x80);
  }

  /** Each letter of an order is a field's direction. */
  private static JobConf job(String comparator, Function<Random, Object> keys, String... orders)
      throws IOException {
    JobConf job =
        Outcome.job(
            keys.apply(new Random(0)).getClass(),
            1,
            MRJobConfig.KEY_COMPARATOR,
            PIG + comparator,
            MRJobConfig.MAP_SORT_SPILL_PERCENT,
            "0.01");
    for (int at = 0; at < orders.length; at++) {
      boolean[] ascending = new boolean[orders[at].length()];
      for (int field = 0; field < ascending.length; field++) {
        ascending[field] = orders[at].charAt(field) == 'a';
      }
      job.set(
          at == 0 ? "pig.sortOrder" : "pig.secondarySortOrder",
          ObjectSerializer.serialize(ascending));
    }
    job.setBoolean("spillway.key.infer", false);
    return job;
  }

  private static void assertNative(
      String comparator, Function<Random, Object> keys, String... orders) throws Exception {
    Outcome outcome = Agreement.withModel(job(comparator, keys, orders), Feed.of(RECORDS, 1, keys));
    assertTrue(outcome.javaOrderTasks == 0 && outcome.hasSpilled());
  }

  private static Function<Random, Object> keysOf(String type) {
    return random -> {
      Object value = value(type, random);
      // Pig's comparator for a column of doubles is no order once there is a NaN.
      boolean isNan = value instanceof Double && ((Double) value).isNaN();
      return key(isNan ? null : value, DataType.findTypeByName(type), index(random));
    };
  }

  @ParameterizedTest
  @CsvSource({
    "boolean, Boolean",
    "int, Int",
    "long, Long",
    "float, Float",
    "double, Double",
    "datetime, DateTime",
    "bytearray, DBA",
    "chararray, CharArray",
    "tuple, Tuple"
  })
  void groupsAndJoins(String type, String name) throws Exception {
    assertNative("JobControlCompiler$Pig" + name + "WritableComparator", keysOf(type));
  }

  @ParameterizedTest
  @CsvSource({
    "boolean, BooleanRaw",
    "int, IntRaw",
    "long, LongRaw",
    "float, FloatRaw",
    "double, DoubleRaw",
    "biginteger, BigIntegerRaw",
    "bigdecimal, BigDecimalRaw",
    "datetime, DateTimeRaw",
    "bytearray, BytesRaw",
    "chararray, TextRaw",
    "tuple, TupleSort"
  })
  void groupsOnTez(String type, String name) throws Exception {
    assertNative(TEZ + name + "BytesComparator", keysOf(type));
  }

  private static Function<Random, Object> skewedKeysOf(String type) {
    return keysOf(type).andThen(key -> new NullablePartitionWritable((PigNullableWritable) key));
  }

  @Test
  void aSkewedJoin() throws Exception {
    assertNative("JobControlCompiler$PigCharArrayWritableComparator", skewedKeysOf("chararray"));
  }

  @ParameterizedTest
  @CsvSource({
    "boolean, BooleanRaw, a",
    "int, IntRaw, a",
    "int, IntRaw, d",
    "long, LongRaw, a",
    "float, FloatRaw, a",
    "double, DoubleRaw, a",
    "datetime, DateTimeRaw, a",
    "chararray, TextRaw, a",
    "chararray, TextRaw, d",
    "tuple, TupleSort, a",
    "tuple, TupleSort, d"
  })
  void aSkewedJoinOnTez(String type, String name, String order) throws Exception {
    assertNative(TEZ + name + "PartitionComparator", skewedKeysOf(type), order);
  }

  /** Its comparator reads a byte beyond each key, so that identical keys can be unequal. */
  @ParameterizedTest
  @CsvSource({"false, 8000", "true, 200000"})
  void aSkewedJoinOfByteArraysOnTezKeepsItsGroups(boolean infers, int records) throws Exception {
    Function<Random, Object> keys =
        random ->
            new NullablePartitionWritable(
                new NullableBytesWritable(new DataByteArray("k" + (100 + random.nextInt(900)))));
    JobConf job = job(TEZ + "BytesRawPartitionComparator", keys);
    job.setBoolean("spillway.key.infer", infers);
    Feed feed = Feed.of(records, 1, keys);
    Outcome outcome = Outcome.ofSpillway(job, feed);
    assertTrue(infers || outcome.javaOrderTasks == 1);
    Agreement.assertSameRecords(Row.collect(job, feed), outcome.rows);
    for (int at = 1; at < records; at++) {
      BytesWritable before = new BytesWritable(outcome.rows.get(at - 1).key);
      assertTrue(before.compareTo(new BytesWritable(outcome.rows.get(at).key)) <= 0);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "boolean, Boolean",
    "int, Int",
    "long, Long",
    "float, Float",
    "double, Double",
    "datetime, DateTime",
    "bytearray, Bytes",
    "chararray, Text"
  })
  void orderByOneColumn(String type, String name) throws Exception {
    assertNative("Pig" + name + "RawComparator", keysOf(type));
    assertNative("Pig" + name + "RawComparator", keysOf(type), "d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "d"})
  void orderByAColumnWithoutAType(String order) throws Exception {
    assertNative(
        "PigBytesRawComparator",
        random -> {
          Object value = value("any", random);
          PigNullableWritable key = new NullableBytesWritable(value);
          key.setNull(value == null);
          key.setIndex((byte) index(random));
          return key;
        },
        order);
  }

  private static Object tupleKey(Random random, Tuple tuple, int index) {
    return key(random.nextInt(30) == 0 ? null : tuple, DataType.TUPLE, index);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "d", "ada", "dad"})
  void orderBySeveralColumns(String order) throws Exception {
    assertNative(
        "PigTupleSortComparator",
        random -> tupleKey(random, tuple(random, random.nextInt(4)), index(random)),
        order);
  }

  @ParameterizedTest
  @CsvSource({"a, a, 0", "a, d, 0", "d, da, 0", "ad, ad, 128", "a, d, 128"})
  void theSecondaryKey(String main, String secondary, int multiQuery) throws Exception {
    Function<Random, Object> keys =
        random -> {
          Tuple both = TupleFactory.getInstance().newTuple();
          for (int part = 0; part < 2; part++) {
            both.append(
                random.nextBoolean()
                    ? tuple(random, random.nextInt(3))
                    : value(Awkward.pick(random, "boolean", "chararray"), random));
          }
          return tupleKey(random, both, random.nextInt(3) | multiQuery);
        };
    assertNative("PigSecondaryKeyComparator", keys, main, secondary);
    JobConf job = job("PigSecondaryKeyComparator", keys, main, secondary);
    try (MapOutputs maps = new MapOutputs(job).add(3, 1000, keys);
        ReduceTaskRig rig = new ReduceTaskRig(maps);
        TaskLog log = new TaskLog()) {
      Agreement.withStocksMerge(rig, maps);
      assertTrue(log.toString().contains("order: native") && !log.toString().contains("outside"));
    }
  }

  @Test
  void oddTypesGoToJava() throws Exception {
    Object nan = key(Double.NaN, DataType.DOUBLE, 0);
    assertEquals(
        1,
        Outcome.ofSpillway(job("PigDoubleRawComparator", random -> nan), Feed.ofKeys(nan))
            .javaOrderTasks);
    Function<Random, Object> keys = random -> tupleKey(random, tuple(random, 1), 0);
    for (Object odd : Arrays.asList(BigInteger.TEN, Collections.singletonMap("a", 1))) {
      Feed feed =
          Feed.of(RECORDS, 1, keys)
              .then(Feed.ofKeys(new NullableTuple(TupleFactory.getInstance().newTuple(odd))));
      assertEquals(
          1, Agreement.withStock(job("PigTupleSortComparator", keys, "d"), feed).javaOrderTasks);
    }
  }
}
