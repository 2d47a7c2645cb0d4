package dev.spillway.bench;

import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.MapOutputCollector;

/** Keys made of a string and perhaps a number, hash-partitioned; the value is a count or a row. */
final class Strings<K> extends Workload {
  interface Setter<K> {
    void set(K key, byte[] bytes, int start, int length, long number);
  }

  private final Function<SplittableRandom, Supplier<String>> strings;
  private final Supplier<K> newKey;
  private final Setter<K> setter;
  private final boolean counts;

  Strings(
      int records,
      int partitions,
      Function<SplittableRandom, Supplier<String>> strings,
      Class<?> keyClass,
      Supplier<K> newKey,
      Setter<K> setter,
      Class<?> valueClass) {
    super(records, partitions, keyClass, valueClass);
    this.strings = strings;
    this.newKey = newKey;
    this.setter = setter;
    counts = valueClass == IntWritable.class;
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 1, counts ? 0 : 1);
    Supplier<String> next = strings.apply(random);
    for (int record = 0; record < records; record++) {
      input.add(next.get());
      input.hashPartition(record, partitions);
      if (!counts) {
        input.numbers[record] = 1_700_000_000_000L + random.nextLong(30_000_000_000L);
      }
    }
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    K key = newKey.get();
    LongWritable row = new LongWritable();
    Object value = counts ? new IntWritable(1) : row;
    for (int record = 0; record < records; record++) {
      long number = counts ? 0 : input.numbers[record];
      setter.set(key, input.bytes, input.starts[record], input.length(record), number);
      row.set(record);
      collector.collect(key, value, input.partitions[record]);
    }
  }
}
