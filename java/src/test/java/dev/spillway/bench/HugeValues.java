package dev.spillway.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.MapOutputCollector;

/** A few values of 20 MB. They share their bytes, since all would not fit the heap. */
final class HugeValues extends Workload {
  HugeValues() {
    super(40, 4, LongWritable.class, BytesWritable.class);
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 1, 1);
    Arrays.setAll(input.numbers, record -> random.nextLong());
    Arrays.setAll(input.partitions, record -> random.nextInt(partitions));
    byte[] value = new byte[20 << 20];
    new Random(random.nextLong()).nextBytes(value);
    input.add(value);
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    BytesWritable value = new BytesWritable(input.bytes, input.length(0));
    for (int record = 0; record < records; record++) {
      input.bytes[0] = (byte) record;
      collector.collect(new LongWritable(input.numbers[record]), value, input.partitions[record]);
    }
  }
}
