package dev.spillway.rig;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.util.StringUtils;

/** A serialized record and its partition. */
public final class Row {
  public final int partition;
  public final byte[] key;
  public final byte[] value;

  Row(int partition, byte[] key, byte[] value) {
    this.partition = partition;
    this.key = key;
    this.value = value;
  }

  public static Comparator<Row> orderOf(JobConf job) {
    RawComparator<?> keys = job.getOutputKeyComparator();
    // Streaming's comparator reads a little beyond a key, as stock's buffer lets it.
    return Comparator.<Row>comparingInt(row -> row.partition)
        .thenComparing(
            (a, b) -> keys.compare(padded(a.key), 0, a.key.length, padded(b.key), 0, b.key.length));
  }

  private static byte[] padded(byte[] key) {
    return Arrays.copyOf(key, key.length + Long.BYTES);
  }

  /** The feed's records in collected order, as Hadoop's own serializers write them. */
  public static List<Row> collect(JobConf job, Feed feed) throws IOException, InterruptedException {
    List<Row> rows = new ArrayList<>();
    DataOutputBuffer out = new DataOutputBuffer();
    Serializer<Object> keys = serializer(job, job.getMapOutputKeyClass(), out);
    Serializer<Object> values = serializer(job, job.getMapOutputValueClass(), out);
    feed.into(
        new MapTask.MapOutputBuffer<Object, Object>() {
          @Override
          public synchronized void collect(Object key, Object value, int partition)
              throws IOException {
            rows.add(new Row(partition, serialize(keys, key), serialize(values, value)));
          }

          private byte[] serialize(Serializer<Object> serializer, Object field) throws IOException {
            out.reset();
            serializer.serialize(field);
            return Arrays.copyOf(out.getData(), out.getLength());
          }
        });
    return rows;
  }

  @SuppressWarnings("unchecked")
  private static Serializer<Object> serializer(JobConf job, Class<?> type, OutputStream out)
      throws IOException {
    Serializer<Object> serializer =
        new SerializationFactory(job).getSerializer((Class<Object>) type);
    serializer.open(out);
    return serializer;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Row
        && partition == ((Row) other).partition
        && Arrays.equals(key, ((Row) other).key)
        && Arrays.equals(value, ((Row) other).value);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(key) + 1_000_003 * Arrays.hashCode(value) + partition;
  }

  @Override
  public String toString() {
    return partition + ": " + hex(key) + " -> " + hex(value);
  }

  private static String hex(byte[] bytes) {
    return StringUtils.byteToHexString(bytes, 0, Math.min(bytes.length, 60));
  }
}
