package dev.spillway.internal.record;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;

/**
 * An Avro schema that {@link AvroWriter} covers: a string, a number or a boolean, which may be
 * nullable, or a record of such shapes.
 */
public final class AvroShape {
  private static final String SERIALIZATION = "org.apache.avro.hadoop.io.AvroSerialization";

  /** A subclass may read records in its own way. */
  private static final List<String> DATA_MODELS =
      Arrays.asList(
          "org.apache.avro.generic.GenericData",
          "org.apache.avro.specific.SpecificData",
          "org.apache.avro.reflect.ReflectData");

  /** With this system property, a generated class encodes itself. */
  private static final String CUSTOM_CODERS = "org.apache.avro.specific.use_custom_coders";

  /** A record that holds itself reaches this. */
  private static final int MAX_DEPTH = 4;

  /** Null unless this is a record. */
  final AvroShape[] members;

  /** Null if this is a record. */
  final Class<?> type;

  /** The place of null in a union of two, or -1. */
  final int nullBranch;

  private AvroShape(AvroShape[] members, Class<?> type, int nullBranch) {
    this.members = members;
    this.type = type;
    this.nullBranch = nullBranch;
  }

  /** What {@code serialization} writes for {@code wrapperClass}, or null if it is not covered. */
  static AvroShape of(Object serialization, Class<?> wrapperClass)
      throws ReflectiveOperationException {
    Class<?> avro = serialization.getClass();
    if (!avro.getName().equals(SERIALIZATION)) {
      return null;
    }
    Configuration conf = ((Configurable) serialization).getConf();
    Object model = avro.getMethod("createDataModel", Configuration.class).invoke(null, conf);
    if (!DATA_MODELS.contains(model.getClass().getName()) || Boolean.getBoolean(CUSTOM_CODERS)) {
      return null;
    }
    Object serializer =
        avro.getMethod("getSerializer", Class.class).invoke(serialization, wrapperClass);
    Object schema = serializer.getClass().getMethod("getWriterSchema").invoke(serializer);
    return new Reader(avro.getClassLoader()).shape(schema, 0);
  }

  public static Class<?> avroClass(String name, ClassLoader loader) throws ClassNotFoundException {
    return Class.forName("org.apache.avro." + name, true, loader);
  }

  private static final class Reader {
    private final Class<?> schemaClass;
    private final Class<?> fieldClass;

    Reader(ClassLoader loader) throws ClassNotFoundException {
      schemaClass = avroClass("Schema", loader);
      fieldClass = avroClass("Schema$Field", loader);
    }

    AvroShape shape(Object schema, int depth) throws ReflectiveOperationException {
      switch (kind(schema)) {
        case "RECORD":
          return depth < MAX_DEPTH ? record((List<?>) get(schema, "getFields"), depth) : null;
        case "UNION":
          return nullable((List<?>) get(schema, "getTypes"));
        default:
          return simple(schema, -1);
      }
    }

    private AvroShape record(List<?> fields, int depth) throws ReflectiveOperationException {
      AvroShape[] members = new AvroShape[fields.size()];
      for (int index = 0; index < members.length; index++) {
        members[index] = shape(fieldClass.getMethod("schema").invoke(fields.get(index)), depth + 1);
        if (members[index] == null) {
          return null;
        }
      }
      return new AvroShape(members, null, -1);
    }

    private AvroShape nullable(List<?> branches) throws ReflectiveOperationException {
      for (int branch = 0; branches.size() == 2 && branch < 2; branch++) {
        if (kind(branches.get(branch)).equals("NULL")) {
          return simple(branches.get(1 - branch), branch);
        }
      }
      return null;
    }

    private AvroShape simple(Object schema, int nullBranch) throws ReflectiveOperationException {
      Class<?> type = boxOf(kind(schema));
      return type == null ? null : new AvroShape(null, type, nullBranch);
    }

    /**
     * Empty for a schema whose properties, such as a logical type, may have its values converted.
     */
    private String kind(Object schema) throws ReflectiveOperationException {
      Map<?, ?> properties = (Map<?, ?>) get(schema, "getObjectProps");
      boolean isPlain = Collections.singleton("avro.java.string").containsAll(properties.keySet());
      return isPlain ? get(schema, "getType").toString() : "";
    }

    private Object get(Object schema, String getter) throws ReflectiveOperationException {
      return schemaClass.getMethod(getter).invoke(schema);
    }

    private static Class<?> boxOf(String kind) {
      switch (kind) {
        case "STRING":
          return String.class;
        case "LONG":
          return Long.class;
        case "INT":
          return Integer.class;
        case "DOUBLE":
          return Double.class;
        case "FLOAT":
          return Float.class;
        case "BOOLEAN":
          return Boolean.class;
        default:
          return null;
      }
    }
  }
}
