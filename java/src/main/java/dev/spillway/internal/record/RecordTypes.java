package dev.spillway.internal.record;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.WritableSerialization;

/** The classes of the map output, and how they are serialized. */
public final class RecordTypes {
  public final Class<?> keyClass;
  public final Class<?> valueClass;
  public final Configuration conf;

  /** Whether the bytes are what the class's own {@code write} emits. */
  public final boolean keyIsWritable;

  public final boolean valueIsWritable;

  public RecordTypes(Class<?> keyClass, Class<?> valueClass, Configuration conf)
      throws IOException {
    this.keyClass = keyClass;
    this.valueClass = valueClass;
    this.conf = conf;
    SerializationFactory serializations = newSerializations();
    keyIsWritable = isWritable(serializations, "key", keyClass);
    valueIsWritable = isWritable(serializations, "value", valueClass);
  }

  /** As in stock, each reader and writer has its own: a serialization's objects may share state. */
  public SerializationFactory newSerializations() {
    return new SerializationFactory(conf);
  }

  private static boolean isWritable(SerializationFactory serializations, String role, Class<?> type)
      throws IOException {
    Serialization<?> serialization = serializations.getSerialization(type);
    if (serialization == null) {
      throw new IOException(
          String.format(
              "No serialization in %s accepts the map output %s class %s",
              CommonConfigurationKeysPublic.IO_SERIALIZATIONS_KEY, role, type.getName()));
    }
    return serialization.getClass() == WritableSerialization.class;
  }
}
