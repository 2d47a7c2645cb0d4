package dev.spillway.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapOutputCollector;

/** TeraSort's records, range-partitioned, and the awkward shapes made from them. */
final class Tera extends Workload {
  /** The leading 32 bits of a record's key. */
  interface Lead {
    long of(int record, int records, SplittableRandom random);
  }

  private static final int KEY_BYTES = 10;
  private static final byte[] HEX = {
    '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'A', 'B', 'C', 'D', 'E', 'F'
  };

  private Lead lead = (record, records, random) -> random.nextLong(1L << 32);
  private boolean randomTail = true;
  private int sharedPrefix;
  private int valueBytes = 90;
  private int passes = 1;

  Tera(int records, int partitions) {
    super(records, partitions, Text.class, Text.class);
  }

  Tera leading(Lead lead, boolean randomTail) {
    this.lead = lead;
    this.randomTail = randomTail;
    return this;
  }

  Tera sizes(int sharedPrefix, int valueBytes) {
    this.sharedPrefix = sharedPrefix;
    this.valueBytes = valueBytes;
    return this;
  }

  /** Feeds the input several times over, with other keys each time: more would not fit the heap. */
  Tera passes(int passes) {
    this.passes = passes;
    return this;
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 2, 0);
    byte[] key = new byte[sharedPrefix + KEY_BYTES];
    Arrays.fill(key, (byte) '/');
    for (int record = 0; record < records; record++) {
      long leading = lead.of(record, records, random);
      long tail = randomTail ? random.nextLong() : 0;
      ByteBuffer.wrap(key, sharedPrefix, KEY_BYTES)
          .putInt((int) leading)
          .putInt((int) tail)
          .putShort((short) (tail >> 32));
      input.add(key);
      input.add(value(record, random));
      input.partitions[record] = (int) (leading * partitions >> 32);
    }
    return input;
  }

  /** Like TeraGen's: the row's number in 32 hex digits, then random digits four times each. */
  private byte[] value(long row, SplittableRandom random) {
    byte[] value = new byte[valueBytes];
    for (int at = 0; at < Math.min(32, valueBytes); at++) {
      value[at] = HEX[at < 16 ? 0 : (int) (row >> 4 * (31 - at) & 15)];
    }
    for (int at = 32; at < valueBytes; at += 4) {
      Arrays.fill(value, at, Math.min(at + 4, valueBytes), HEX[random.nextInt(16)]);
    }
    return value;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    Text key = new Text();
    Text value = new Text();
    for (int pass = 0; pass < passes; pass++) {
      for (int record = 0; record < records; record++) {
        key.set(input.bytes, input.starts[2 * record], input.length(2 * record));
        key.getBytes()[2] ^= (byte) pass;
        value.set(input.bytes, input.starts[2 * record + 1], input.length(2 * record + 1));
        collector.collect(key, value, input.partitions[record]);
      }
    }
  }
}
