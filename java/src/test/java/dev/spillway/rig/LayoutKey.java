package dev.spillway.rig;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** A key that is written and compared as {@link #layout} says. */
public final class LayoutKey implements WritableComparable<LayoutKey> {
  /** For each type, how to draw a value as a Writable whose own order is the type's. */
  public static final Map<String, Function<Random, WritableComparable<?>>> TYPES = new TreeMap<>();

  private static List<Field> layout;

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
    TYPES.put("zigzag", random -> new Zigzag(Awkward.number(random)));
    TYPES.put("text", Awkward::text);
    TYPES.put(
        "text:utf16",
        random -> new Characters(Awkward.string(random), Text::writeString, Text::readString));
    TYPES.put("bytes", random -> new BytesWritable(Awkward.bytes(random)));
    TYPES.put(
        "bytes:utf16",
        random ->
            new Characters(
                Awkward.string(random), WritableUtils::writeString, WritableUtils::readString));
    TYPES.put(
        "utf",
        random -> new Characters(Awkward.string(random), DataOutput::writeUTF, DataInput::readUTF));
    TYPES.put("fixed(16)", random -> new MD5Hash(Arrays.copyOf(Awkward.bytes(random), 16)));
  }

  private final List<WritableComparable<?>> values = new ArrayList<>();

  /** Gives all keys this layout from now on. */
  public static void use(String text) {
    layout = Stream.of(text.split(",")).map(Field::new).collect(Collectors.toList());
  }

  /** Starts with {@code first}, and may have ranks, optional fields and a tail. */
  public static String drawLayout(Random random, String first) {
    List<String> fields = new ArrayList<>(Collections.singleton(first));
    List<String> types = new ArrayList<>(TYPES.keySet());
    for (int more = random.nextInt(3); more >= 0; more--) {
      fields.add(types.get(random.nextInt(types.size())) + Awkward.pick(random, "", ":desc"));
    }
    switch (random.nextInt(4)) {
      case 0:
        fields.replaceAll(field -> field + Awkward.pick(random, "", ":1", ":2", ":3"));
        break;
      case 1:
        int last = fields.size() - 1;
        fields.add(fields.remove(last) + Awkward.pick(random, ":if", ":unless"));
        fields.add(last, Awkward.pick(random, "boolean", "boolean:desc"));
        break;
      case 2:
        fields.add(Awkward.pick(random, "tail", "tail:desc", "tail:skip"));
        break;
      default:
        break;
    }
    return String.join(",", fields);
  }

  public LayoutKey() {
    this(new Random(0));
  }

  public LayoutKey(Random random) {
    for (Field field : layout) {
      // Few values of a field, so that the later ones get to decide.
      Random ofField = new Random(random.nextInt(Awkward.pick(random, 4, 5000)) * 7919L);
      ofField.nextLong();
      values.add(
          field.type.equals("tail")
              ? new Tail(Awkward.bytes(ofField))
              : TYPES.get(field.type).apply(ofField));
    }
  }

  private boolean has(int field) {
    Boolean condition = layout.get(field).condition;
    int flag = field;
    while (layout.get(flag).condition != null) {
      flag--;
    }
    return condition == null || condition == ((BooleanWritable) values.get(flag)).get();
  }

  @Override
  public void write(DataOutput out) throws IOException {
    for (int field = 0; field < values.size(); field++) {
      if (has(field)) {
        values.get(field).write(out);
      }
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    for (int field = 0; field < values.size(); field++) {
      if (has(field)) {
        values.get(field).readFields(in);
      }
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public int compareTo(LayoutKey other) {
    int sign = 0;
    int rank = Integer.MAX_VALUE;
    for (int at = 0; at < values.size(); at++) {
      Field field = layout.get(at);
      if (field.rank < rank && has(at) && other.has(at)) {
        int own =
            field.direction
                * Integer.signum(
                    ((Comparable<Object>) values.get(at)).compareTo(other.values.get(at)));
        sign = own == 0 ? sign : own;
        rank = own == 0 ? rank : field.rank;
      }
    }
    return sign;
  }

  private static final class Field {
    final String type;
    final int direction;
    final int rank;
    final Boolean condition;

    Field(String text) {
      type = text.split(":")[0] + (text.contains(":utf16") ? ":utf16" : "");
      direction = text.contains(":skip") ? 0 : text.contains(":desc") ? -1 : 1;
      rank = text.matches(".*:\\d") ? text.charAt(text.length() - 1) - '0' : 10;
      condition = text.matches(".*:(if|unless).*") ? text.contains(":if") : null;
    }
  }

  private static final class Characters implements WritableComparable<Characters> {
    interface Writer {
      void write(DataOutput out, String string) throws IOException;
    }

    interface Reader {
      String read(DataInput in) throws IOException;
    }

    private final Writer writer;
    private final Reader reader;
    private String string;

    Characters(String string, Writer writer, Reader reader) {
      this.string = string;
      this.writer = writer;
      this.reader = reader;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      writer.write(out, string);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      string = reader.read(in);
    }

    @Override
    public int compareTo(Characters other) {
      return string.compareTo(other.string);
    }
  }

  /** As Mahout and Avro write a number. */
  private static final class Zigzag implements WritableComparable<Zigzag> {
    private long number;

    Zigzag(long number) {
      this.number = number;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      long bits = number << 1 ^ number >> 63;
      for (; bits >>> 7 != 0; bits >>>= 7) {
        out.writeByte((int) bits | 0x80);
      }
      out.writeByte((int) bits);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      long bits = 0;
      for (int shift = 0, next = -1; next < 0; shift += 7) {
        next = in.readByte();
        bits |= (next & 0x7fL) << shift;
      }
      number = bits >>> 1 ^ -(bits & 1);
    }

    @Override
    public int compareTo(Zigzag other) {
      return Long.compare(number, other.number);
    }
  }

  private static final class Tail implements WritableComparable<Tail> {
    private byte[] bytes;

    Tail(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(bytes);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      bytes = new byte[((InputStream) in).available()];
      in.readFully(bytes);
    }

    @Override
    public int compareTo(Tail other) {
      return WritableComparator.compareBytes(
          bytes, 0, bytes.length, other.bytes, 0, other.bytes.length);
    }
  }
}
