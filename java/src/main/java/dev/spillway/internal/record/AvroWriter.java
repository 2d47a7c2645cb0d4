package dev.spillway.internal.record;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Serializes the plain Avro data that keys are made of, without the type tests of Avro's general
 * writer. Any datum with a value of another class than expected goes to that writer. The job brings
 * its own release of Avro, so the first records are written both ways, and if they differ, Avro
 * writes all.
 */
final class AvroWriter extends ObjectWriter {
  private static final int MAX_VARINT = 10;
  private static final int CHECKED_RECORDS = 64;

  private final AvroShape shape;
  private final ObjectWriter general;
  private final ByteSink sink;
  private final Class<?> recordClass;
  private final Class<?> utf8Class;
  private final MethodHandle datumOf;
  private final MethodHandle memberOf;
  private final MethodHandle bytesOf;
  private final MethodHandle lengthOf;
  private int unchecked = CHECKED_RECORDS;
  private boolean differsFromAvro;

  private AvroWriter(AvroShape shape, ClassLoader avro, ObjectWriter general, ByteSink sink)
      throws ReflectiveOperationException {
    this.shape = shape;
    this.general = general;
    this.sink = sink;
    recordClass = AvroShape.avroClass("generic.IndexedRecord", avro);
    utf8Class = AvroShape.avroClass("util.Utf8", avro);
    datumOf = method(AvroShape.avroClass("mapred.AvroWrapper", avro), "datum", Object.class);
    memberOf = method(recordClass, "get", Object.class, int.class);
    bytesOf = method(utf8Class, "getBytes", byte[].class);
    lengthOf = method(utf8Class, "getByteLength", int.class);
  }

  /** Returns {@code general} itself unless it writes Avro data of a shape that is covered. */
  static ObjectWriter around(
      ObjectWriter general, Object serialization, Class<?> type, ByteSink sink) {
    try {
      AvroShape shape = AvroShape.of(serialization, type);
      ClassLoader avro = serialization.getClass().getClassLoader();
      return shape == null ? general : new AvroWriter(shape, avro, general, sink);
    } catch (ReflectiveOperationException otherRelease) {
      return general;
    }
  }

  private static MethodHandle method(
      Class<?> owner, String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    MethodType type = MethodType.methodType(result, parameters);
    return MethodHandles.publicLookup()
        .findVirtual(owner, name, type)
        .asType(type.insertParameterTypes(0, Object.class));
  }

  @Override
  void write(Object wrapper) throws IOException {
    int start = sink.length;
    boolean isWritten;
    try {
      isWritten = !differsFromAvro && write(shape, (Object) datumOf.invokeExact(wrapper));
    } catch (Error fatal) {
      throw fatal;
    } catch (Throwable forAvroToReport) {
      isWritten = false;
    }
    if (!isWritten) {
      sink.length = start;
      general.write(wrapper);
    } else if (unchecked > 0) {
      check(wrapper, start);
    }
  }

  /** Replaces the bytes from {@code start} on with Avro's own. */
  private void check(Object wrapper, int start) throws IOException {
    byte[] ours = Arrays.copyOfRange(sink.bytes, start, sink.length);
    sink.length = start;
    differsFromAvro = true;
    general.write(wrapper);
    differsFromAvro =
        sink.length < start
            || !Arrays.equals(ours, Arrays.copyOfRange(sink.bytes, start, sink.length));
    unchecked--;
  }

  @Override
  void recover() {
    general.recover();
  }

  /** Returns whether {@code datum} is as expected. */
  private boolean write(AvroShape expected, Object datum) throws Throwable {
    AvroShape[] members = expected.members;
    if (members == null) {
      return writeSimple(expected, datum);
    } else if (!recordClass.isInstance(datum)) {
      return false;
    }
    for (int index = 0; index < members.length; index++) {
      AvroShape member = members[index];
      Object value = (Object) memberOf.invokeExact(datum, index);
      if (!(member.members == null ? writeSimple(member, value) : write(member, value))) {
        return false;
      }
    }
    return true;
  }

  private boolean writeSimple(AvroShape expected, Object datum) throws Throwable {
    if (expected.nullBranch >= 0) {
      writeVarint(datum == null ? expected.nullBranch : 1 - expected.nullBranch);
    }
    if (datum == null) {
      return expected.nullBranch >= 0;
    }
    Class<?> type = datum.getClass();
    if (type == utf8Class && expected.type == String.class) {
      return writeBytes((byte[]) bytesOf.invokeExact(datum), (int) lengthOf.invokeExact(datum));
    } else if (type != expected.type) {
      return false;
    } else if (type == String.class) {
      byte[] bytes = ((String) datum).getBytes(StandardCharsets.UTF_8);
      return writeBytes(bytes, bytes.length);
    } else if (type == Long.class) {
      writeVarint((Long) datum);
    } else if (type == Integer.class) {
      writeVarint((Integer) datum);
    } else if (type == Double.class) {
      sink.writeLong(Long.reverseBytes(Double.doubleToRawLongBits((Double) datum)));
    } else if (type == Float.class) {
      sink.writeInt(Integer.reverseBytes(Float.floatToRawIntBits((Float) datum)));
    } else {
      int at = sink.claim(1);
      sink.bytes[at] = (byte) ((Boolean) datum ? 1 : 0);
    }
    return true;
  }

  /** Declines what would make a large record, since that could not be taken back. */
  private boolean writeBytes(byte[] bytes, int length) {
    if (length > RecordSink.LARGE - sink.length) {
      return false;
    }
    writeVarint(length);
    put(bytes, length);
    return true;
  }

  private void put(byte[] bytes, int length) {
    int at = sink.claim(length);
    System.arraycopy(bytes, 0, sink.bytes, at, length);
  }

  private void writeVarint(long number) {
    int at = sink.claim(MAX_VARINT);
    byte[] bytes = sink.bytes;
    long rest = number << 1 ^ number >> 63;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at] = (byte) rest;
    sink.length = at + 1;
  }
}
