package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * An Avro file's records as JSON, read by the job's own Avro. Two such files never have the same
 * bytes, since each has a random sync marker.
 */
final class AvroFile extends RecordFile {
  private final InputStream in;
  private final Iterator<?> data;
  private final Object model;
  private final Method toJson;
  private final Method field;
  private final Method fieldAt;
  private final Method setFieldAt;
  private final Method schemaOf;
  private final Method fieldsOf;
  private Object datum;

  AvroFile(ClassLoader job, InputStream in) throws IOException {
    this.in = in;
    try {
      Object reader =
          job.loadClass("org.apache.avro.generic.GenericDatumReader")
              .getConstructor()
              .newInstance();
      data =
          (Iterator<?>)
              job.loadClass("org.apache.avro.file.DataFileStream")
                  .getConstructor(
                      InputStream.class, job.loadClass("org.apache.avro.io.DatumReader"))
                  .newInstance(in, reader);
      Class<?> generic = job.loadClass("org.apache.avro.generic.GenericData");
      model = generic.getMethod("get").invoke(null);
      toJson = generic.getMethod("toString", Object.class);
      field = job.loadClass("org.apache.avro.generic.GenericRecord").getMethod("get", String.class);
      Class<?> indexed = job.loadClass("org.apache.avro.generic.IndexedRecord");
      fieldAt = indexed.getMethod("get", int.class);
      setFieldAt = indexed.getMethod("put", int.class, Object.class);
      schemaOf = indexed.getMethod("getSchema");
      fieldsOf = schemaOf.getReturnType().getMethod("getFields");
    } catch (ReflectiveOperationException failure) {
      in.close();
      throw new IOException(
          "the job's Avro cannot open it: "
              + (failure.getCause() == null ? failure : failure.getCause()),
          failure);
    }
  }

  @Override
  byte[] next() {
    if (!data.hasNext()) {
      return null;
    }
    datum = data.next();
    return json(datum);
  }

  @Override
  byte[] key(byte[] record) {
    return isPair(record) ? json(call(field, datum, "key")) : record;
  }

  /** Both APIs write a pair as a record whose first field is {@code key}. */
  private boolean isPair(byte[] record) {
    return field.getDeclaringClass().isInstance(datum) && show(record).startsWith("{\"key\":");
  }

  @Override
  void takeApart(byte[] record, NumericRecord.Builder pieces) throws IOException {
    byte[] key = isPair(record) ? key(record) : new byte[0];
    pieces.addExact(key, 0, key.length);
    byte[] rest = json(withoutNumbers(datum, pieces));
    pieces.addExact(rest, 0, rest.length);
  }

  /** Moves each float and double to {@code pieces}, and leaves a zero in its place. */
  @SuppressWarnings("unchecked")
  private Object withoutNumbers(Object value, NumericRecord.Builder pieces) throws IOException {
    if (value instanceof Float || value instanceof Double) {
      pieces.add(Quantity.of((Number) value));
      return 0.0;
    } else if (value instanceof List) {
      List<Object> blanked = new ArrayList<>();
      for (Object element : (List<?>) value) {
        blanked.add(withoutNumbers(element, pieces));
      }
      return blanked;
    } else if (value instanceof Map) {
      for (Map.Entry<?, Object> entry : ((Map<?, Object>) value).entrySet()) {
        entry.setValue(withoutNumbers(entry.getValue(), pieces));
      }
    } else if (fieldAt.getDeclaringClass().isInstance(value)) {
      int fields = ((List<?>) call(fieldsOf, call(schemaOf, value))).size();
      for (int at = 0; at < fields; at++) {
        call(setFieldAt, value, at, withoutNumbers(call(fieldAt, value, at), pieces));
      }
    }
    return value;
  }

  private byte[] json(Object value) {
    return call(toJson, model, value).toString().getBytes(UTF_8);
  }

  private static Object call(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("the job's Avro cannot show a record", failure);
    }
  }

  @Override
  String show(byte[] record) {
    return new String(record, UTF_8);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
