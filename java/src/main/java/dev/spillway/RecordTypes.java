package dev.spillway;

import java.io.IOException;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;

/** The classes of the map output, and how they are serialized. */
final class RecordTypes {
  final Class<?> keyClass;
  final Class<?> valueClass;
  final SerializationFactory serializations;

  /** Whether the bytes are what the class's own {@code write} emits. */
  final boolean keyIsWritable;

  final boolean valueIsWritable;

  RecordTypes(JobConf job) throws IOException {
    keyClass = job.getMapOutputKeyClass();
    valueClass = job.getMapOutputValueClass();
    serializations = new SerializationFactory(job);
    keyIsWritable = isWritable("key", keyClass);
    valueIsWritable = isWritable("value", valueClass);
  }

  private boolean isWritable(String role, Class<?> type) throws IOException {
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
