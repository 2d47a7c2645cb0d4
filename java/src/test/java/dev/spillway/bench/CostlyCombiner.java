package dev.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;

/**
 * Words with values of 200 bytes that start with a count, under a combiner that is slow to start.
 */
final class CostlyCombiner extends Workload {
  private static final int VALUE_BYTES = 200;

  /** A count, and bytes that only take room. */
  public static final class Padded extends IntWritable {
    private final byte[] padding = new byte[VALUE_BYTES - Integer.BYTES];

    @Override
    public void write(DataOutput out) throws IOException {
      super.write(out);
      out.write(padding);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      in.readFully(padding);
    }
  }

  public static final class SlowToStart extends Reducer<Text, Padded, Text, Padded> {
    private final Padded total = new Padded();

    /** Keeps a core busy for 3 ms, as loading a script or a model would. */
    @Override
    protected void setup(Context context) {
      for (long start = System.nanoTime(); System.nanoTime() - start < 3_000_000; ) {
        total.set(0);
      }
    }

    @Override
    protected void reduce(Text key, Iterable<Padded> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (Padded value : values) {
        sum += value.get();
      }
      total.set(sum);
      context.write(key, total);
    }
  }

  CostlyCombiner() {
    super(1_000_000, 200, Text.class, Padded.class);
    with(MRJobConfig.COMBINE_CLASS_ATTR, SlowToStart.class.getName());
  }

  @Override
  Input generate(SplittableRandom random) {
    Input input = new Input(records, 1, 0);
    Vocabulary words = new Vocabulary(20_000, random);
    for (int record = 0; record < records; record++) {
      input.add(words.zipf(random));
      input.hashPartition(record, partitions);
    }
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    Text key = new Text();
    Padded one = new Padded();
    one.set(1);
    for (int record = 0; record < records; record++) {
      key.set(input.bytes, input.starts[record], input.length(record));
      collector.collect(key, one, input.partitions[record]);
    }
  }
}
