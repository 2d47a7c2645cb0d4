package dev.spillway.bench;

import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** The baseline: serializes each record once, checksums it and writes it once, on one thread. */
class NoSortCollector implements MapOutputCollector<Object, Object> {
  private static final int WRITE_SIZE = 256 << 10;

  byte[] bytes = new byte[2 * WRITE_SIZE];
  int length;
  int valueStart;

  private Serializer<Object> keys;
  private Serializer<Object> values;
  private OutputStream file;

  @Override
  public void init(Context context) throws IOException {
    openSerializers(context.getJobConf());
    String path =
        context.getMapTask().getMapOutputFile().getOutputFileForWrite(0).toUri().getPath();
    file = new CheckedOutputStream(new FileOutputStream(path), new CRC32());
  }

  @SuppressWarnings("unchecked")
  final void openSerializers(JobConf job) throws IOException {
    OutputStream appender =
        new OutputStream() {
          @Override
          public void write(int value) {
            makeRoom(1)[length++] = (byte) value;
          }

          @Override
          public void write(byte[] source, int offset, int count) {
            System.arraycopy(source, offset, makeRoom(count), length, count);
            length += count;
          }
        };
    SerializationFactory serializations = new SerializationFactory(job);
    keys = serializations.getSerializer((Class<Object>) job.getMapOutputKeyClass());
    values = serializations.getSerializer((Class<Object>) job.getMapOutputValueClass());
    keys.open(new DataOutputStream(appender));
    values.open(new DataOutputStream(appender));
  }

  private byte[] makeRoom(int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + count));
    }
    return bytes;
  }

  final void serialize(Object key, Object value) throws IOException {
    keys.serialize(key);
    valueStart = length;
    values.serialize(value);
  }

  @Override
  public void collect(Object key, Object value, int partition) throws IOException {
    serialize(key, value);
    if (length >= WRITE_SIZE) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    file.write(bytes, 0, length);
    length = 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
