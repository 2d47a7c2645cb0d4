package dev.spillway.rig;

import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapreduce.Reducer;

/** A summing combiner that native code does not know. */
public final class OwnSum<K> extends Reducer<K, IntWritable, K, IntWritable> {
  private final IntWritable total = new IntWritable();

  @Override
  protected void reduce(K key, Iterable<IntWritable> values, Context context)
      throws IOException, InterruptedException {
    int sum = 0;
    for (IntWritable value : values) {
      sum += value.get();
    }
    total.set(sum);
    context.write(key, total);
  }
}
