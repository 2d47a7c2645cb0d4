package dev.spillway.internal.key;

import dev.spillway.internal.record.AvroShape;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Describes an Avro key from the job's schema, through reflection on the job's own Avro. */
final class AvroKeys {
  /** A recursive schema reaches this bound, or that on the depth. */
  private static final int MAX_FIELDS = 10_000;

  private final ClassLoader loader;
  private final Class<?> schemaClass;
  private int fieldCount;

  private AvroKeys(ClassLoader loader) throws ClassNotFoundException {
    this.loader = loader;
    schemaClass = avroClass("Schema");
  }

  /** Returns null for a schema or a release of Avro that is not covered. */
  static KeyField fields(Object comparator, Configuration conf) {
    try {
      AvroKeys avro = new AvroKeys(comparator.getClass().getClassLoader());
      boolean isOldApi = comparator.getClass().getName().contains(".mapred.");
      return avro.field(avro.keySchema(isOldApi, conf), 0, false);
    } catch (ReflectiveOperationException | NotCovered javaOrders) {
      return null;
    }
  }

  private Object keySchema(boolean isOldApi, Configuration conf)
      throws ReflectiveOperationException {
    if (!isOldApi) {
      return callStatic("mapreduce.AvroJob", "getMapOutputKeySchema", Configuration.class, conf);
    }
    Object pair = callStatic("mapred.AvroJob", "getMapOutputSchema", Configuration.class, conf);
    return callStatic("mapred.Pair", "getKeySchema", schemaClass, pair);
  }

  private KeyField field(Object schema, int depth, boolean ignored)
      throws ReflectiveOperationException, NotCovered {
    require(depth <= KeyCodes.MAX_DEPTH && ++fieldCount <= MAX_FIELDS);
    List<KeyField> members = new ArrayList<>();
    switch (get(schema, "getType").toString()) {
      case "NULL":
        return KeyField.of(KeyCodes.FIXED, 0);
      case "BOOLEAN":
        return KeyField.of(KeyCodes.FIXED, 1);
      case "FIXED":
        return KeyField.of(KeyCodes.FIXED, (Integer) get(schema, "getFixedSize"));
      case "INT":
      case "LONG":
      case "ENUM":
        return KeyField.of(KeyCodes.AVRO_LONG);
      case "STRING":
      case "BYTES":
        return KeyField.of(KeyCodes.AVRO_BYTES);
      case "FLOAT":
        require(ignored || ordersZeros(schema, Float.BYTES));
        return KeyField.of(KeyCodes.AVRO_FLOAT);
      case "DOUBLE":
        require(ignored || ordersZeros(schema, Double.BYTES));
        return KeyField.of(KeyCodes.AVRO_DOUBLE);
      case "ARRAY":
        return KeyField.avroArray(field(get(schema, "getElementType"), depth + 1, ignored));
      case "MAP":
        require(ignored);
        KeyField value = field(get(schema, "getValueType"), depth + 2, true);
        return KeyField.avroArray(
            KeyField.of(KeyCodes.RECORD, Arrays.asList(KeyField.of(KeyCodes.AVRO_BYTES), value)));
      case "UNION":
        for (Object branch : (List<?>) get(schema, "getTypes")) {
          members.add(field(branch, depth + 1, ignored));
        }
        return KeyField.of(KeyCodes.AVRO_UNION, members);
      case "RECORD":
        for (Object member : (List<?>) get(schema, "getFields")) {
          members.add(member(member, depth + 1, ignored));
        }
        return KeyField.of(KeyCodes.RECORD, members);
      default:
        throw new NotCovered();
    }
  }

  private KeyField member(Object member, int depth, boolean ignored)
      throws ReflectiveOperationException, NotCovered {
    Class<?> fieldClass = avroClass("Schema$Field");
    String order = fieldClass.getMethod("order").invoke(member).toString();
    boolean skipped = order.equals("IGNORE");
    KeyField field =
        field(fieldClass.getMethod("schema").invoke(member), depth, ignored || skipped);
    return skipped ? field.skipped() : order.equals("DESCENDING") ? field.descending() : field;
  }

  /** Older releases compare with {@code ==}: -0.0 equals 0.0, and NaN has no place. */
  private boolean ordersZeros(Object schema, int size) throws ReflectiveOperationException {
    byte[] zero = new byte[size];
    byte[] negativeZero = new byte[size];
    negativeZero[size - 1] = Byte.MIN_VALUE;
    Method compare =
        avroClass("io.BinaryData")
            .getMethod("compare", byte[].class, int.class, byte[].class, int.class, schemaClass);
    return (Integer) compare.invoke(null, negativeZero, 0, zero, 0, schema) < 0;
  }

  private Object get(Object schema, String getter) throws ReflectiveOperationException {
    return schemaClass.getMethod(getter).invoke(schema);
  }

  private Object callStatic(String className, String method, Class<?> parameter, Object argument)
      throws ReflectiveOperationException {
    return avroClass(className).getMethod(method, parameter).invoke(null, argument);
  }

  private Class<?> avroClass(String name) throws ClassNotFoundException {
    return AvroShape.avroClass(name, loader);
  }

  private static void require(boolean covered) throws NotCovered {
    if (!covered) {
      throw new NotCovered();
    }
  }

  private static final class NotCovered extends Exception {
    private static final long serialVersionUID = 1;
  }
}
