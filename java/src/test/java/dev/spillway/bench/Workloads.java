package dev.spillway.bench;

import dev.spillway.rig.GroupThenRest;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OwnSum;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.hadoop.io.AvroKeyComparator;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Every workload by name. {@code docs/benchmarks.md} describes them. */
final class Workloads {
  /** The workloads whose geometric mean is the headline. */
  static final List<String> HEADLINE =
      Arrays.asList(
          "tera", "tera-snappy", "wide", "words", "wordcount", "wordcount-own", "longs", "urls");

  static final Map<String, Supplier<Workload>> ALL = new LinkedHashMap<>();

  private static final int MILLION = 1_000_000;

  static {
    ALL.put("tera", Workloads::tera);
    ALL.put("tera-snappy", () -> compressed("SnappyCodec"));
    ALL.put("wide", () -> new Tera(4 * MILLION, 5000));
    ALL.put("words", Workloads::words);
    ALL.put(
        "wordcount",
        () -> words().with(MRJobConfig.COMBINE_CLASS_ATTR, IntSumReducer.class.getName()));
    ALL.put(
        "wordcount-own",
        () -> words().with(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName()));
    ALL.put("longs", () -> new Longs(16 * MILLION, 64));
    ALL.put("urls", () -> texts(5 * MILLION, Workloads::urls, LongWritable.class));
    ALL.put("tera-lz4", () -> compressed("Lz4Codec"));
    ALL.put("small", () -> new Tera(10_000, 8));
    ALL.put("tiny-task", () -> new Tera(100, 8));
    ALL.put("custom-raw", Workloads::customRaw);
    ALL.put("custom-object", () -> custom(4 * MILLION));
    ALL.put("custom-layout", () -> customRaw().with("spillway.key.layout", NameAndTime.LAYOUT));
    ALL.put("custom-java", () -> customRaw().with("spillway.key.infer", "false"));
    ALL.put("custom-wrong", () -> customRaw().with("spillway.key.layout", "text,long"));
    ALL.put("own-strings", OwnKeys::strings);
    ALL.put("pig-group", OwnKeys::pigGroup);
    ALL.put("pig-order", OwnKeys::pigOrder);
    ALL.put("hive", Workloads::hive);
    ALL.put("hbase-row", Workloads::hbaseRow);
    ALL.put("streaming", Workloads::streaming);
    ALL.put("avro", Workloads::avro);
    ALL.put("cell-key", Cells::new);
    ALL.put("sized-parts", Workloads::sizedParts);
    ALL.put("tagged-tuple", TaggedTuple::workload);

    ALL.put(
        "sorted",
        () -> shape().leading((record, records, random) -> (1L << 32) / records * record, true));
    ALL.put(
        "reversed",
        () ->
            shape()
                .leading(
                    (record, records, random) -> (1L << 32) / records * (records - 1 - record),
                    true));
    ALL.put("all-equal", () -> shape().leading((record, records, random) -> 0, false));
    ALL.put("all-distinct", Workloads::allDistinct);
    ALL.put("long-keys", () -> new Tera(200_000, 64).sizes(1014, 8));
    ALL.put("large-keys", LargeKeys::new);
    ALL.put("large-values", () -> new Tera(3000, 64).sizes(0, 100_000));
    ALL.put("one-partition", () -> new Tera(2 * MILLION, 1));
    ALL.put(
        "hot-partition",
        () ->
            shape()
                .leading(
                    (record, records, random) ->
                        random.nextLong(1L << (record % 10 == 0 ? 32 : 26)),
                    true));
    ALL.put("buffer-10mb", () -> shape().with(MRJobConfig.IO_SORT_MB, "10"));
    ALL.put("buffer-1gb", () -> shape().with(MRJobConfig.IO_SORT_MB, "1024"));
    ALL.put("default-container", () -> inDefaultContainer(tera()));
    ALL.put("few-kinds", Workloads::fewKinds);
    ALL.put("huge-values", HugeValues::new);
    ALL.put("costly-combiner", () -> inDefaultContainer(new CostlyCombiner()));
    ALL.put("tera-10x", () -> tera().passes(10));
  }

  private Workloads() {}

  private static Tera tera() {
    return new Tera(4 * MILLION, 64);
  }

  /** Spillway then borrows its buffer from the heap. */
  private static Workload inDefaultContainer(Workload workload) {
    return workload.with(MRConfig.FRAMEWORK_NAME, "yarn");
  }

  /** Splits both rows, and compares their second fields. */
  public static final class BySecondField extends WritableComparator {
    public BySecondField() {
      super(Text.class);
    }

    private static String field(byte[] bytes, int start, int length) {
      return new String(bytes, start + 1, length - 1, StandardCharsets.UTF_8).split("\t")[1];
    }

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      return field(b1, s1, l1).compareTo(field(b2, s2, l2));
    }
  }

  private static Workload fewKinds() {
    return new Strings<Text>(
            MILLION,
            1,
            random ->
                () ->
                    Long.toString(random.nextLong() >>> 1, 36)
                        + "\tkind"
                        + random.nextInt(10)
                        + "\t"
                        + random.nextInt(MILLION),
            Text.class,
            Text::new,
            (key, bytes, start, length, number) -> key.set(bytes, start, length),
            LongWritable.class)
        .with(MRJobConfig.KEY_COMPARATOR, BySecondField.class.getName());
  }

  private static Tera shape() {
    return new Tera(2 * MILLION, 64);
  }

  private static Workload compressed(String codec) {
    return tera()
        .with(MRJobConfig.MAP_OUTPUT_COMPRESS, "true")
        .with(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, "org.apache.hadoop.io.compress." + codec);
  }

  private static Workload texts(
      int records, Function<SplittableRandom, Supplier<String>> strings, Class<?> valueClass) {
    return new Strings<Text>(
        records,
        16,
        strings,
        Text.class,
        Text::new,
        (key, bytes, start, length, number) -> key.set(bytes, start, length),
        valueClass);
  }

  private static Workload words() {
    return texts(
        20 * MILLION,
        random -> {
          Vocabulary words = new Vocabulary(500_000, random);
          return () -> words.zipf(random);
        },
        IntWritable.class);
  }

  /** The worst case for summing as records arrive. */
  private static Workload allDistinct() {
    return texts(
            4 * MILLION,
            random -> () -> Long.toString(random.nextLong() >>> 1, 36),
            IntWritable.class)
        .with(MRJobConfig.COMBINE_CLASS_ATTR, IntSumReducer.class.getName());
  }

  private static Supplier<String> urls(SplittableRandom random) {
    Vocabulary hosts = new Vocabulary(10_000, random);
    Vocabulary paths = new Vocabulary(100_000, random);
    return () ->
        "https://www."
            + hosts.zipf(random)
            + ".example/articles/"
            + paths.zipf(random)
            + "/"
            + paths.zipf(random)
            + "/index.html";
  }

  /** Strings made from a word of 100,000 and a number. */
  private static Function<SplittableRandom, Supplier<String>> named(
      BiFunction<String, Long, String> format) {
    return random -> {
      Vocabulary names = new Vocabulary(100_000, random);
      return () -> format.apply(names.uniform(random), random.nextLong(1_000_000_000));
    };
  }

  private static String bigEndian(long number) {
    return new String(
        ByteBuffer.allocate(Long.BYTES).putLong(number).array(), StandardCharsets.ISO_8859_1);
  }

  private static Workload custom(int records) {
    return new Strings<NameAndTime>(
        records,
        16,
        named((name, number) -> name),
        NameAndTime.class,
        NameAndTime::new,
        (key, bytes, start, length, number) -> {
          key.name.set(bytes, start, length);
          key.time = number;
        },
        LongWritable.class);
  }

  private static Workload customRaw() {
    return custom(8 * MILLION).with(MRJobConfig.KEY_COMPARATOR, NameAndTime.Raw.class.getName());
  }

  /** As Hive's sortable encoding has them: a byte before each column, and a zero after a string. */
  private static Workload hive() {
    return new Strings<HiveKey>(
        5 * MILLION,
        16,
        named((name, number) -> "\1" + name + "\0\1" + bigEndian(number ^ Long.MIN_VALUE)),
        HiveKey.class,
        HiveKey::new,
        (key, bytes, start, length, number) -> key.set(bytes, start, length),
        LongWritable.class);
  }

  private static Workload hbaseRow() {
    return new Strings<ImmutableBytesWritable>(
        5 * MILLION,
        16,
        named((name, number) -> name + bigEndian(number)),
        ImmutableBytesWritable.class,
        ImmutableBytesWritable::new,
        (key, bytes, start, length, number) -> key.set(bytes, start, length),
        LongWritable.class);
  }

  /** The group is a word, and the rest a time and another word. */
  private static Workload sizedParts() {
    return new Strings<BytesWritable>(
            3 * MILLION,
            16,
            random -> {
              Vocabulary groups = new Vocabulary(10_000, random);
              Supplier<String> rests =
                  named((word, number) -> bigEndian(1_700_000_000_000L + number) + word)
                      .apply(random);
              return () -> {
                String group = groups.uniform(random);
                return bigEndian(group.length()).substring(Integer.BYTES) + group + rests.get();
              };
            },
            BytesWritable.class,
            BytesWritable::new,
            (key, bytes, start, length, number) -> key.set(bytes, start, length),
            LongWritable.class)
        .with(MRJobConfig.KEY_COMPARATOR, GroupThenRest.class.getName());
  }

  private static Workload streaming() {
    return texts(5 * MILLION, named((name, number) -> name + "\t" + number), LongWritable.class)
        .with(MRJobConfig.KEY_COMPARATOR, KeyFieldBasedComparator.class.getName())
        .with("mapreduce.partition.keycomparator.options", "-k1,1 -k2,2nr");
  }

  private static Workload avro() {
    Schema schema =
        SchemaBuilder.record("Key")
            .fields()
            .optionalString("name")
            .name("note")
            .orderIgnore()
            .type()
            .stringType()
            .noDefault()
            .name("score")
            .orderDescending()
            .type()
            .doubleType()
            .noDefault()
            .requiredLong("time")
            .endRecord();
    Utf8 name = new Utf8();
    Utf8 note = new Utf8("ignored");
    return new Strings<AvroKey<GenericRecord>>(
            5 * MILLION,
            16,
            named((word, number) -> word),
            AvroKey.class,
            () -> new AvroKey<>(new GenericData.Record(schema)),
            (key, bytes, start, length, number) -> {
              System.arraycopy(bytes, start, name.setByteLength(length).getBytes(), 0, length);
              key.datum().put(0, number % 100 == 0 ? null : name);
              key.datum().put(1, note);
              key.datum().put(2, number % 9973 / 7.0);
              key.datum().put(3, number);
            },
            LongWritable.class)
        .with(
            job -> {
              AvroSerialization.addToConfiguration(job);
              AvroSerialization.setKeyWriterSchema(job, schema);
              job.set(MRJobConfig.KEY_COMPARATOR, AvroKeyComparator.class.getName());
            });
  }
}
