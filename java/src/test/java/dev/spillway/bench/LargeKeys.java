package dev.spillway.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Keys of 100 KB. They are stretches of one text, since all would crowd the heap. */
final class LargeKeys extends Workload {
  static final int COUNT = 5000;
  static final int KEY_BYTES = 100_000;

  private static final int TEXT_BYTES = 16 << 20;

  /** Text's order, which Spillway cannot know of a subclass. */
  public static final class OwnOrder extends Text.Comparator {}

  LargeKeys() {
    super(COUNT, 16, Text.class, LongWritable.class);
    with(MRJobConfig.KEY_COMPARATOR, OwnOrder.class.getName());
  }

  static String text(SplittableRandom random) {
    char[] letters = new char[TEXT_BYTES];
    for (int at = 0; at < letters.length; at++) {
      letters[at] = (char) ('a' + random.nextInt(26));
    }
    return new String(letters);
  }

  /** Where a key starts in the text. */
  static int drawStart(SplittableRandom random) {
    return random.nextInt(TEXT_BYTES - KEY_BYTES);
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 1, 1);
    input.add(text(random));
    Arrays.setAll(input.numbers, record -> drawStart(random));
    Arrays.setAll(input.partitions, record -> random.nextInt(partitions));
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    Text key = new Text();
    LongWritable value = new LongWritable();
    for (int record = 0; record < records; record++) {
      key.set(input.bytes, (int) input.numbers[record], KEY_BYTES);
      value.set(record);
      collector.collect(key, value, input.partitions[record]);
    }
  }
}
