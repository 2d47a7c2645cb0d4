package dev.spillway.bench;

import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.OutputReader;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** A checksum of records that neither their order nor a summing combiner changes. */
final class Digest {
  private final CRC32 checksum = new CRC32();
  private final boolean isSummed;
  private final RawComparator<?> comparator;
  private final DataOutputBuffer previous = new DataOutputBuffer();
  private int previousPartition = -1;
  long total;
  long records;

  /** The size of the records, framing included. */
  long bytes;

  private Digest(JobConf job) {
    comparator = job.getOutputKeyComparator();
    isSummed = job.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
  }

  static Digest ofInput(Workload workload, Input input) throws IOException, InterruptedException {
    JobConf job = workload.job();
    Digest digest = new Digest(job);
    NoSortCollector digester =
        new NoSortCollector() {
          @Override
          public void collect(Object key, Object value, int partition) throws IOException {
            length = 0;
            serialize(key, value);
            digest.records++;
            digest.bytes += length + 2;
            digest.add(partition, digest.checksum(bytes, 0, valueStart), bytes, valueStart, length);
          }
        };
    digester.openSerializers(job);
    workload.feed(input, digester);
    return digest;
  }

  /** Also checks the order of the keys, with the job's comparator. */
  static long ofOutput(MapTaskRig rig) throws IOException {
    Digest digest = new Digest(rig.job);
    OutputReader.read(rig, digest::addSorted);
    return digest.total;
  }

  /** Checks as {@link #ofOutput} does. */
  static long ofMerge(JobConf job, RawKeyValueIterator records) throws IOException {
    Digest digest = new Digest(job);
    while (records.next()) {
      digest.addSorted(0, records.getKey(), records.getValue());
    }
    return digest.total;
  }

  private void addSorted(int partition, DataInputBuffer key, DataInputBuffer value)
      throws IOException {
    int start = key.getPosition();
    int length = key.getLength() - start;
    if (partition == previousPartition
        && comparator.compare(
                previous.getData(), 0, previous.getLength(), key.getData(), start, length)
            > 0) {
      throw new IOException("keys are out of order in partition " + partition);
    }
    previousPartition = partition;
    previous.reset();
    previous.write(key.getData(), start, length);
    add(
        partition,
        checksum(key.getData(), start, key.getLength()),
        value.getData(),
        value.getPosition(),
        value.getLength());
  }

  private long checksum(byte[] bytes, int start, int end) {
    checksum.reset();
    checksum.update(bytes, start, end - start);
    return checksum.getValue();
  }

  private void add(int partition, long keyChecksum, byte[] value, int start, int end) {
    long weight = isSummed ? WritableComparator.readInt(value, start) : checksum(value, start, end);
    total += ((keyChecksum << 24 ^ partition) * 0x9E3779B97F4A7C15L | 1) * weight;
  }
}
