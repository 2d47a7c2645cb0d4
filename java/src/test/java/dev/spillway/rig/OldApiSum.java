package dev.spillway.rig;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;

/** A summing combiner of the old API, which reports progress. */
public final class OldApiSum<K> extends MapReduceBase
    implements Reducer<K, IntWritable, K, IntWritable> {
  @Override
  public void reduce(
      K key, Iterator<IntWritable> values, OutputCollector<K, IntWritable> out, Reporter reporter)
      throws IOException {
    int sum = 0;
    while (values.hasNext()) {
      sum += values.next().get();
    }
    reporter.progress();
    out.collect(key, new IntWritable(sum));
  }
}
