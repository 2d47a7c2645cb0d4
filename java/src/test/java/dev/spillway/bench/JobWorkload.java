package dev.spillway.bench;

import dev.spillway.rig.Comparators;
import dev.spillway.rig.NameAndTime;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** A whole job: 16 text files with one map each, one reducer, and text output. */
enum JobWorkload {
  SORT(9_600_000) {
    @Override
    Supplier<String> lines(SplittableRandom random) {
      Vocabulary words = new Vocabulary(10_000, random);
      return () -> {
        StringBuilder line = new StringBuilder();
        while (line.length() < SORT_KEY) {
          line.append((char) random.nextInt('!', '~' + 1));
        }
        while (line.length() < 99) {
          line.append(' ').append(words.zipf(random));
        }
        return line.substring(0, 99);
      };
    }

    @Override
    void describe(Job job) {
      job.setMapperClass(Cutter.class);
      job.setOutputValueClass(Text.class);
    }
  },

  WORDS(2_900_000) {
    @Override
    Supplier<String> lines(SplittableRandom random) {
      Vocabulary words = new Vocabulary(500_000, random);
      return () ->
          Stream.generate(() -> words.zipf(random)).limit(10).collect(Collectors.joining(" "));
    }

    @Override
    void describe(Job job) {
      job.setMapperClass(WordCount.TokenizerMapper.class);
      job.setReducerClass(WordCount.IntSumReducer.class);
      job.setOutputValueClass(IntWritable.class);
    }
  },

  SESSIONS(9_600_000) {
    @Override
    Supplier<String> lines(SplittableRandom random) {
      Vocabulary names = new Vocabulary(100_000, random);
      return () ->
          names.uniform(random) + "\t" + (1_700_000_000_000L + random.nextLong(300_000_000));
    }

    @Override
    void describe(Job job) {
      job.setMapperClass(Visits.class);
      job.setMapOutputKeyClass(NameAndTime.class);
      job.setGroupingComparatorClass(Comparators.ByName.class);
      job.setReducerClass(Sessions.class);
      job.setOutputValueClass(LongWritable.class);
    }
  },

  LARGE_KEYS(LargeKeys.COUNT) {
    @Override
    Supplier<String> lines(SplittableRandom random) {
      String text = LargeKeys.text(random);
      return () -> {
        int start = LargeKeys.drawStart(random);
        return text.substring(start, start + LargeKeys.KEY_BYTES);
      };
    }

    @Override
    void describe(Job job) {
      job.setMapperClass(WholeLines.class);
      job.setSortComparatorClass(LargeKeys.OwnOrder.class);
      job.setOutputValueClass(NullWritable.class);
    }
  };

  static final int MAPS = 16;
  static final List<String> NAMES =
      Arrays.asList("job-sort", "job-words", "job-sessions", "job-large-keys");

  /** The jobs whose geometric mean is the headline. */
  static final List<String> HEADLINE = NAMES.subList(0, LARGE_KEYS.ordinal());

  private static final int SORT_KEY = 10;
  private static final long SESSION_GAP = 30 * 60_000;

  private final int lines;

  JobWorkload(int lines) {
    this.lines = lines;
  }

  static JobWorkload named(String name) {
    return values()[NAMES.indexOf(name)];
  }

  abstract Supplier<String> lines(SplittableRandom random);

  abstract void describe(Job job);

  /** Returns the size of the input. */
  long write(Path folder, SplittableRandom random) throws IOException {
    Supplier<String> next = lines(random);
    for (int map = 0; map < MAPS; map++) {
      try (Writer out = Files.newBufferedWriter(folder.resolve("part-" + map))) {
        for (int line = 0; line < lines / MAPS; line++) {
          out.write(next.get() + "\n");
        }
      }
    }
    return FileUtil.getDU(folder.toFile());
  }

  public static final class Cutter extends Mapper<Object, Text, Text, Text> {
    private final Text key = new Text();
    private final Text value = new Text();

    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      key.set(line.getBytes(), 0, SORT_KEY);
      value.set(line.getBytes(), SORT_KEY, line.getLength() - SORT_KEY);
      context.write(key, value);
    }
  }

  public static final class WholeLines extends Mapper<Object, Text, Text, NullWritable> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line, NullWritable.get());
    }
  }

  public static final class Visits extends Mapper<Object, Text, NameAndTime, LongWritable> {
    private final NameAndTime key = new NameAndTime();
    private final LongWritable time = new LongWritable();

    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      key.name.set(fields[0]);
      key.time = Long.parseLong(fields[1]);
      time.set(key.time);
      context.write(key, time);
    }
  }

  /** Counts a name's sessions, which takes its times in order. */
  public static final class Sessions
      extends Reducer<NameAndTime, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(NameAndTime key, Iterable<LongWritable> times, Context context)
        throws IOException, InterruptedException {
      long sessions = 0;
      long later = Long.MAX_VALUE;
      for (LongWritable time : times) {
        sessions += later - time.get() > SESSION_GAP ? 1 : 0;
        later = time.get();
      }
      context.write(key.name, new LongWritable(sessions));
    }
  }
}
