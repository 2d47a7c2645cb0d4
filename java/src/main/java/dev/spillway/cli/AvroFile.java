package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Iterator;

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

  /** Both APIs write a pair as a record whose first field is {@code key}. */
  @Override
  byte[] key(byte[] record) {
    boolean isPair =
        field.getDeclaringClass().isInstance(datum) && show(record).startsWith("{\"key\":");
    return isPair ? json(call(field, datum, "key")) : record;
  }

  private byte[] json(Object value) {
    return call(toJson, model, value).toString().getBytes(UTF_8);
  }

  private static Object call(Method method, Object target, Object argument) {
    try {
      return method.invoke(target, argument);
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
