package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.key.KeyLayout;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.SpillKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code spillway.key.layout}. */
class LayoutTest {
  private static final String LAYOUT = "spillway.key.layout";
  private static final Feed NAMES = Feed.of(50_000, 2, Awkward::nameAndTime);

  /** A field type: how to draw a value as a Writable whose own order is the type's. */
  private static final Map<String, Function<Random, WritableComparable<?>>> TYPES = new TreeMap<>();

  static {
    TYPES.put("boolean", random -> new BooleanWritable(random.nextBoolean()));
    TYPES.put("byte", random -> new ByteWritable((byte) Awkward.number(random)));
    TYPES.put("short", random -> new ShortWritable((short) Awkward.number(random)));
    TYPES.put("int", random -> new IntWritable((int) Awkward.number(random)));
    TYPES.put("long", random -> new LongWritable(Awkward.number(random)));
    TYPES.put("float", random -> new FloatWritable((float) Awkward.real(random)));
    TYPES.put("double", random -> new DoubleWritable(Awkward.real(random)));
    TYPES.put("vint", random -> new VIntWritable((int) Awkward.number(random)));
    TYPES.put("vlong", random -> new VLongWritable(Awkward.number(random)));
    TYPES.put("text", Awkward::text);
    TYPES.put("bytes", random -> new BytesWritable(Awkward.bytes(random)));
    TYPES.put("utf", random -> new Utf(Awkward.string(random)));
    TYPES.put("fixed(16)", random -> new MD5Hash(Arrays.copyOf(Awkward.bytes(random), 16)));
  }

  private static final class Utf implements WritableComparable<Utf> {
    private String string;

    Utf(String string) {
      this.string = string;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(string);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      string = in.readUTF();
    }

    @Override
    public int compareTo(Utf other) {
      return string.compareTo(other.string);
    }
  }

  /** A key with the fields that {@link #layout} lists. */
  public static final class Tuple implements WritableComparable<Tuple> {
    static List<String> layout;
    private final List<WritableComparable<?>> fields = new ArrayList<>();

    public Tuple() {
      this(new Random(0));
    }

    Tuple(Random random) {
      for (String field : layout) {
        // Few values of a field, so that the later ones get to decide.
        Random ofField = new Random(random.nextInt(Awkward.pick(random, 4, 5000)) * 7919L);
        ofField.nextLong();
        fields.add(TYPES.get(field.split(":")[0]).apply(ofField));
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      for (Writable field : fields) {
        field.write(out);
      }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      for (Writable field : fields) {
        field.readFields(in);
      }
    }

    @Override
    @SuppressWarnings("unchecked")
    public int compareTo(Tuple other) {
      for (int at = 0; at < fields.size(); at++) {
        int sign =
            Integer.signum(((Comparable<Object>) fields.get(at)).compareTo(other.fields.get(at)));
        if (sign != 0 && !layout.get(at).endsWith(":skip")) {
          return layout.get(at).endsWith(":desc") ? -sign : sign;
        }
      }
      return 0;
    }
  }

  @Test
  void randomLayoutsAgreeWithJava() throws Exception {
    Random random = new Random(6);
    List<String> types = new ArrayList<>(TYPES.keySet());
    for (int round = 0; round < 3 * types.size(); round++) {
      Tuple.layout = new ArrayList<>();
      Tuple.layout.add(types.get(round / 3) + Arrays.asList("", ":desc", ":skip").get(round % 3));
      for (int more = random.nextInt(3); more >= 0; more--) {
        Tuple.layout.add(
            types.get(random.nextInt(types.size())) + Awkward.pick(random, "", ":desc"));
      }
      JobConf job =
          Outcome.job(
              Tuple.class,
              1,
              LAYOUT,
              String.join(",", Tuple.layout),
              MRJobConfig.MAP_SORT_SPILL_PERCENT,
              "0.05");
      assertEquals(0, Agreement.withModel(job, Feed.of(3000, 1, Tuple::new)).javaOrderTasks);
    }
  }

  @Test
  void agreesWithStockHoweverItIsTyped() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 2, LAYOUT, " Text ,\n LONG : Desc ");
    assertEquals(0, Agreement.withStock(job, NAMES).javaOrderTasks);
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    assertEquals(0, Agreement.withStock(job, NAMES).javaOrderTasks);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text,long", "text"})
  void aWrongLayoutShowsBothKeys(String layout) {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, layout);
    Feed feed = Feed.ofKeys(new NameAndTime("ann", 1), new NameAndTime("ann", 2));
    assertFailsWith(() -> Outcome.ofSpillway(job, feed), LAYOUT, "ann@1", "ann@2");
  }

  @Test
  void aCombinerCannotHideAWrongLayout() {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    job.set(MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    job.set(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS, CombinerTest.ByName.class.getName());
    Feed feed = Feed.ofKeys(new NameAndTime("ann", 1), new NameAndTime("ann", 2));
    assertFailsWith(() -> Outcome.ofSpillway(job, feed), LAYOUT, "ann@1", "ann@2");
  }

  @Test
  void oneWrongPairAmongManySpillsIsFound() {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    Feed distinct = Feed.of(80_000, 1, random -> new NameAndTime("" + random.nextLong(), 0));
    Feed feed =
        Feed.ofKeys(new NameAndTime("5", 1))
            .then(distinct)
            .then(Feed.ofKeys(new NameAndTime("5", 2)));
    assertFailsWith(() -> Outcome.ofSpillway(job, feed), "5@1", "5@2");
  }

  @Test
  void aKeyThatIsTooShortIsShown() {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long,int");
    assertFailsWith(
        () -> Outcome.ofSpillway(job, Feed.ofKeys(new NameAndTime("ann", 1))),
        LAYOUT,
        "too short",
        "ann@1");
  }

  @Test
  void anEncryptingJobShowsNoKey() throws Exception {
    JobConf job = Outcome.job(NameAndTime.class, 1, LAYOUT, "text,long");
    SpillKey.install(job, 128);
    Feed feed = Feed.ofKeys(new NameAndTime("ann", 1), new NameAndTime("ann", 2));
    String message = assertFailsWith(() -> Outcome.ofSpillway(job, feed), LAYOUT, "hidden");
    assertFalse(message.contains("ann") || message.contains("616e6e"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lnog", "long:down", "fixed(0)", "fixed(99999999999)", ""})
  void aTypoFailsInitAndDoesNotFallBack(String field) throws Exception {
    JobConf job =
        Outcome.job(NameAndTime.class, 1, LAYOUT, "text," + field, "spillway.fallback", "true");
    try (MapTaskRig rig = new MapTaskRig(job)) {
      assertFailsWith(
          () -> rig.open(MapTaskRig.SPILLWAY),
          LAYOUT,
          "field 2 is \"" + field + "\"",
          "vlong, text");
    }
  }

  @Test
  void fuzzedLayoutsParseOrAreRefused() {
    Random random = new Random(7);
    int parsed = 0;
    for (int round = 0; round < 30_000; round++) {
      StringBuilder layout = new StringBuilder("text");
      for (int token = random.nextInt(6); token > 0; token--) {
        layout.append(
            Awkward.pick(
                random,
                ",int",
                ",fixed(",
                "4",
                "2147483648",
                ")",
                ":desc",
                ":",
                ",",
                " ",
                "%s",
                "\0",
                "\u0130"));
      }
      try {
        parsed += KeyLayout.parse(layout.toString()).description().length > 0 ? 1 : 0;
      } catch (IOException refusal) {
        assertContains(refusal.getMessage(), LAYOUT);
      }
    }
    assertTrue(parsed > 1000 && parsed < 29_000);
  }
}
