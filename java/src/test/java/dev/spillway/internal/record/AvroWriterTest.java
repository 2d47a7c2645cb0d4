package dev.spillway.internal.record;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Awkward;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.reflect.ReflectData;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spillway's writer of plain Avro data, against Avro's own. */
class AvroWriterTest {
  private static final Schema KEY =
      parse(
          "{'type':'record','name':'K','fields':[{'name':'s','type':['null','string']},"
              + "{'name':'l','type':['long','null']},{'name':'b','type':'boolean'},"
              + "{'name':'in','type':{'type':'record','name':'In','fields':[{'name':'i','type':'int'},"
              + "{'name':'f','type':'float'},{'name':'d','type':'double'}]}}]}");

  private static Schema parse(String json) {
    return new Schema.Parser().parse(json.replace('\'', '"'));
  }

  private final ByteSink sink = new ByteSink(16);

  /** A data model that reads every field as null. */
  public static class Blank extends GenericData {
    public Blank(ClassLoader loader) {
      super(loader);
    }

    @Override
    public Object getField(Object record, String name, int position) {
      return null;
    }
  }

  private static SerializationFactory serializations(Schema schema, Class<?> model) {
    Configuration conf = new Configuration();
    AvroSerialization.addToConfiguration(conf);
    AvroSerialization.setKeyWriterSchema(conf, schema);
    AvroSerialization.setDataModelClass(conf, model.asSubclass(GenericData.class));
    return new SerializationFactory(conf);
  }

  private ObjectWriter writer(SerializationFactory serializations) throws IOException {
    return ObjectWriter.of(AvroKey.class, false, serializations, sink);
  }

  @SuppressWarnings("unchecked")
  private static byte[] byAvro(SerializationFactory serializations, Object key) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Serializer<Object> serializer = serializations.getSerializer((Class<Object>) key.getClass());
    serializer.open(bytes);
    serializer.serialize(key);
    return bytes.toByteArray();
  }

  /** Some values are of a class that Avro takes, and Spillway leaves to it. */
  private static GenericRecord datum(Random random) {
    String text = Awkward.string(random);
    Utf8 shortened = new Utf8(text + "tail").setByteLength(new Utf8(text).getByteLength());
    long number = Awkward.number(random);
    double real = Awkward.real(random);
    GenericRecord inner = new GenericData.Record(KEY.getField("in").schema());
    inner.put("i", Awkward.<Object>pick(random, (int) number, (int) -number, (short) number));
    inner.put("f", Awkward.pick(random, (float) real, Float.intBitsToFloat(0x7fc00001)));
    inner.put("d", Awkward.<Object>pick(random, real, -real, number));
    GenericRecord key = new GenericData.Record(KEY);
    key.put("s", Awkward.<Object>pick(random, text, shortened, null, new StringBuilder(text)));
    key.put("l", Awkward.pick(random, number, ~number, null));
    key.put("b", random.nextBoolean());
    key.put("in", inner);
    return key;
  }

  @ParameterizedTest
  @ValueSource(classes = {GenericData.class, SpecificData.class, ReflectData.class})
  void theBytesAreAvros(Class<?> model) throws IOException {
    SerializationFactory serializations = serializations(KEY, model);
    ObjectWriter writer = writer(serializations);
    assertTrue(writer instanceof AvroWriter);
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      AvroKey<GenericRecord> key = new AvroKey<>(datum(random));
      int start = sink.length;
      writer.write(key);
      assertArrayEquals(
          byAvro(serializations, key), Arrays.copyOfRange(sink.bytes, start, sink.length));
    }
  }

  @Test
  void aWrongValueGetsAvrosError() throws IOException {
    SerializationFactory serializations = serializations(KEY, ReflectData.class);
    for (Object wrong : new Object[] {null, "true"}) {
      AvroKey<GenericRecord> key = new AvroKey<>(datum(new Random(1)));
      key.datum().put("b", wrong);
      Exception expected = assertThrows(RuntimeException.class, () -> byAvro(serializations, key));
      ObjectWriter writer = writer(serializations);
      assertEquals(
          expected.toString(),
          assertThrows(expected.getClass(), () -> writer.write(key)).toString());
    }
  }

  @Test
  void logicalTypesAndOwnDataModelsAreLeftToAvro() throws IOException {
    Schema date = parse("{'type':'int','logicalType':'date'}");
    assertFalse(writer(serializations(date, GenericData.class)) instanceof AvroWriter);
    assertFalse(writer(serializations(KEY, Blank.class)) instanceof AvroWriter);
  }

  @Test
  void aReleaseThatWritesOtherBytesWritesEveryRecord() throws IOException {
    SerializationFactory serializations = serializations(parse("'long'"), GenericData.class);
    for (boolean differs : new boolean[] {false, true}) {
      int[] calls = {0};
      ObjectWriter release =
          new ObjectWriter() {
            @Override
            void write(Object key) throws IOException {
              calls[0]++;
              sink.write(differs ? 7 : 2);
            }
          };
      ObjectWriter writer =
          AvroWriter.around(
              release, serializations.getSerialization(AvroKey.class), AvroKey.class, sink);
      for (int round = 0; round < 500; round++) {
        sink.clear();
        writer.write(new AvroKey<>(1L));
        assertArrayEquals(
            new byte[] {(byte) (differs ? 7 : 2)}, Arrays.copyOf(sink.bytes, sink.length));
      }
      assertEquals(differs ? 500 : 64, calls[0]);
    }
  }
}
