package dev.spillway.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.MapOutputCollector;

/** Random pairs of longs. */
final class Longs extends Workload {
  Longs(int records, int partitions) {
    super(records, partitions, LongWritable.class, LongWritable.class);
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 0, 2);
    Arrays.setAll(input.numbers, index -> random.nextLong());
    Arrays.setAll(
        input.partitions,
        record -> ((int) input.numbers[2 * record] & Integer.MAX_VALUE) % partitions);
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    LongWritable key = new LongWritable();
    LongWritable value = new LongWritable();
    for (int record = 0; record < records; record++) {
      key.set(input.numbers[2 * record]);
      value.set(input.numbers[2 * record + 1]);
      collector.collect(key, value, input.partitions[record]);
    }
  }
}
