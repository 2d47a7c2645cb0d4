package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Outcome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.hadoop.io.AvroKeyComparator;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroJob;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.Pair;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The native order for Avro keys, against Avro's own comparators. */
class AvroOrderTest {
  private static JobConf job(Schema schema, boolean oldApi) {
    JobConf job = Outcome.job(AvroKey.class, 2, MRJobConfig.MAP_SORT_SPILL_PERCENT, "0.05");
    if (oldApi) {
      AvroJob.setMapOutputSchema(job, Pair.getPairSchema(schema, Schema.create(Schema.Type.INT)));
      job.setMapOutputValueClass(IntWritable.class);
    } else {
      AvroSerialization.addToConfiguration(job);
      AvroSerialization.setKeyWriterSchema(job, schema);
      job.set(MRJobConfig.KEY_COMPARATOR, AvroKeyComparator.class.getName());
    }
    return job;
  }

  static Schema parse(String json) {
    return new Schema.Parser().parse(json.replace('\'', '"'));
  }

  private static String schema(Random random, int depth) {
    String name = "'name':'N" + random.nextInt(Integer.MAX_VALUE) + "'";
    switch (depth == 0 ? 0 : random.nextInt(depth < 3 ? 12 : 8) + (depth < 3 ? 0 : 3)) {
      case 0:
        StringJoiner fields = new StringJoiner(",");
        for (int field = random.nextInt(3); field >= 0; field--) {
          String order = Awkward.pick(random, "ascending", "ascending", "descending", "ignore");
          String type = schema(random, depth + 1);
          type =
              order.equals("ignore") && random.nextBoolean()
                  ? "{'type':'map','values':" + type + "}"
                  : type;
          fields.add("{'name':'f" + field + "','order':'" + order + "','type':" + type + "}");
        }
        return "{'type':'record'," + name + ",'fields':[" + fields + "]}";
      case 1:
        return "{'type':'array','items':" + schema(random, depth + 1) + "}";
      case 2:
        return Awkward.pick(random, "['null',%s]", "[%s,'null']").replace("%s", schema(random, 3));
      case 3:
        return "{'type':'enum'," + name + ",'symbols':['Z','A','M']}";
      case 4:
        return "{'type':'fixed'," + name + ",'size':3}";
      default:
        return Awkward.pick(
            random, "'boolean'", "'int'", "'long'", "'float'", "'double'", "'string'", "'bytes'");
    }
  }

  private static Object datum(Schema schema, Random random) {
    switch (schema.getType()) {
      case RECORD:
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), datum(field.schema(), random)));
        return record;
      case ARRAY:
        return Stream.generate(() -> datum(schema.getElementType(), random))
            .limit(random.nextInt(3))
            .collect(Collectors.toList());
      case MAP:
        return Collections.singletonMap(
            Awkward.string(random), datum(schema.getValueType(), random));
      case UNION:
        return datum(schema.getTypes().get(random.nextInt(2)), random);
      case ENUM:
        return new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(3)));
      case FIXED:
        return new GenericData.Fixed(schema, Arrays.copyOf(Awkward.bytes(random), 3));
      case BOOLEAN:
        return random.nextBoolean();
      case INT:
        return (int) Awkward.number(random);
      case LONG:
        return Awkward.number(random);
      case FLOAT:
        return (float) Awkward.real(random);
      case DOUBLE:
        return Awkward.real(random);
      case STRING:
        return Awkward.string(random);
      case BYTES:
        return ByteBuffer.wrap(Awkward.bytes(random));
      default:
        return null;
    }
  }

  private static Feed keys(int records, Schema schema) {
    return Feed.of(records, 2, random -> new AvroKey<>(datum(schema, random)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void randomSchemasAreNative(boolean oldApi) throws Exception {
    Random random = new Random(oldApi ? 1 : 2);
    for (int round = 0; round < 30; round++) {
      Schema schema = parse(schema(random, round % 5 == 0 ? 1 : 0));
      assertEquals(
          0,
          Agreement.withStock(job(schema, oldApi), keys(2500, schema)).javaOrderTasks,
          schema.toString());
    }
  }

  @Test
  void aRecursiveSchemaUsesTheJavaComparator() throws Exception {
    Schema list =
        parse(
            "{'type':'record','name':'L','fields':[{'name':'n','type':'int'},{'name':'rest','type':['null','L']}]}");
    assertEquals(1, Agreement.withStock(job(list, false), keys(10_000, list)).javaOrderTasks);
  }
}
