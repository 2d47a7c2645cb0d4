package dev.spillway.cli.survey;

import dev.spillway.rig.NameAndTime;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** The code of those {@link TrialJob}s that Hadoop does not supply. */
final class TrialTasks {
  private TrialTasks() {}

  /** Cuts each line into fields. */
  abstract static class Fields<K, V> extends Mapper<LongWritable, Text, K, V> {
    Context out;

    abstract void map(String[] fields, Text line) throws IOException, InterruptedException;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      out = context;
      map(line.toString().split("\t"), line);
    }
  }

  static final class Numbers extends Fields<LongWritable, LongWritable> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      out.write(number(fields[1]), number(fields[0]));
    }
  }

  static final class AmountsByAddress extends Fields<Text, LongWritable> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      out.write(new Text(fields[2]), number(fields[3]));
    }
  }

  static final class TimesByUser extends Fields<NameAndTime, LongWritable> {
    private final NameAndTime key = new NameAndTime();

    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      key.name.set(fields[0]);
      key.time = Long.parseLong(fields[1]);
      out.write(key, number(fields[3]));
    }
  }

  static final class UsersByAmount extends Fields<Text, Text> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      out.write(new Text(fields[3]), new Text(fields[0]));
    }
  }

  /** Spends its time on its own work, and writes little. */
  static final class Scores extends Fields<IntWritable, LongWritable> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      MD5Hash hash = MD5Hash.digest(fields[2]);
      for (int round = 0; round < 10; round++) {
        hash = MD5Hash.digest(hash.getDigest());
      }
      if (fields[1].endsWith("0")) {
        out.write(new IntWritable(hash.quarterDigest() % 1000), number(fields[3]));
      }
    }
  }

  static final class ByDigest extends Fields<MD5Hash, Text> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      out.write(MD5Hash.digest(line.getBytes(), 0, 64), line);
    }
  }

  static final class Postings extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        if (word.length() > 4) {
          context.write(new Text(word), offset);
        }
      }
    }
  }

  static final class Bigrams extends Fields<Text, IntWritable> {
    @Override
    void map(String[] fields, Text line) throws IOException, InterruptedException {
      String[] words = fields[0].split(" ");
      for (int at = 1; at < words.length; at++) {
        out.write(new Text(words[at - 1] + " " + words[at]), new IntWritable(1));
      }
    }
  }

  /** Writes the number of each key's values. */
  static final class Sizes<K, V> extends Reducer<K, V, K, LongWritable> {
    @Override
    protected void reduce(K key, Iterable<V> values, Context context)
        throws IOException, InterruptedException {
      long size = 0;
      for (V ignored : values) {
        size++;
      }
      context.write(key, new LongWritable(size));
    }
  }

  /** No layout describes this order, so Spillway sorts with it in Java. */
  static final class AsNumbers extends WritableComparator {
    AsNumbers() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable one, WritableComparable other) {
      return Long.compare(Long.parseLong(one.toString()), Long.parseLong(other.toString()));
    }
  }

  private static LongWritable number(String text) {
    return new LongWritable(Long.parseLong(text));
  }
}
