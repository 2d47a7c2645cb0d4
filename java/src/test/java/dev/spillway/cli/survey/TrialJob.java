package dev.spillway.cli.survey;

import static dev.spillway.cli.survey.TrialInput.ARTICLES;
import static dev.spillway.cli.survey.TrialInput.DOCUMENTS;
import static dev.spillway.cli.survey.TrialInput.PAIRS;
import static dev.spillway.cli.survey.TrialInput.PROSE;
import static dev.spillway.cli.survey.TrialInput.TERA;
import static dev.spillway.cli.survey.TrialInput.VISITS;

import dev.spillway.rig.Comparators;
import dev.spillway.rig.NameAndTime;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.hadoop.examples.SecondarySort;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.examples.WordMedian;
import org.apache.hadoop.examples.terasort.TeraInputFormat;
import org.apache.hadoop.examples.terasort.TeraOutputFormat;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.IdentityReducer;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.fieldsel.FieldSelectionHelper;
import org.apache.hadoop.mapreduce.lib.fieldsel.FieldSelectionMapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.RegexMapper;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.streaming.PipeMapRunner;
import org.apache.hadoop.streaming.PipeMapper;
import org.apache.hadoop.streaming.io.InputWriter;
import org.apache.hadoop.streaming.io.OutputReader;
import org.apache.hadoop.streaming.io.TextInputWriter;
import org.apache.hadoop.streaming.io.TextOutputReader;

/** The estimate is fitted on the jobs before {@link #WORDCOUNT}, and checked on the rest. */
enum TrialJob {
  ROWS_BY_USER(VISITS, job -> job.setInputFormatClass(KeyValueTextInputFormat.class)),
  WORDS(
      PROSE,
      job ->
          tasks(job, TokenCounterMapper.class, Text.class, IntWritable.class, IntSumReducer.class)),
  BIGRAMS(
      PROSE,
      job -> {
        tasks(job, TrialTasks.Bigrams.class, Text.class, IntWritable.class, IntSumReducer.class);
        job.setCombinerClass(IntSumReducer.class);
      }),
  NUMBERS(
      PAIRS,
      job ->
          tasks(
              job,
              TrialTasks.Numbers.class,
              LongWritable.class,
              LongWritable.class,
              LongSumReducer.class)),
  ADDRESSES(
      VISITS,
      job -> {
        tasks(
            job,
            TrialTasks.AmountsByAddress.class,
            Text.class,
            LongWritable.class,
            LongSumReducer.class);
        FileInputFormat.setMaxInputSplitSize(job, 64 << 20);
      }),
  SESSIONS(
      VISITS,
      job -> {
        tasks(
            job,
            TrialTasks.TimesByUser.class,
            NameAndTime.class,
            LongWritable.class,
            LongSumReducer.class);
        job.setGroupingComparatorClass(Comparators.ByName.class);
      }),
  DUPLICATES(
      DOCUMENTS,
      job -> {
        tasks(job, TrialTasks.ByDigest.class, MD5Hash.class, Text.class, TrialTasks.Sizes.class);
        compress(job, SnappyCodec.class);
      }),
  SCORES(
      VISITS,
      job ->
          tasks(
              job,
              TrialTasks.Scores.class,
              IntWritable.class,
              LongWritable.class,
              LongSumReducer.class)),

  WORDCOUNT(
      ARTICLES,
      job -> {
        tasks(
            job,
            WordCount.TokenizerMapper.class,
            Text.class,
            IntWritable.class,
            WordCount.IntSumReducer.class);
        job.setCombinerClass(WordCount.IntSumReducer.class);
      }),
  TERASORT(
      TERA,
      job -> {
        job.setInputFormatClass(TeraInputFormat.class);
        job.setOutputFormatClass(TeraOutputFormat.class);
        job.setNumReduceTasks(2);
      }),
  SECONDARYSORT(
      PAIRS,
      job -> {
        tasks(
            job,
            SecondarySort.MapClass.class,
            SecondarySort.IntPair.class,
            IntWritable.class,
            SecondarySort.Reduce.class);
        job.setGroupingComparatorClass(SecondarySort.FirstGroupingComparator.class);
      }),
  GREP(
      VISITS,
      job -> {
        tasks(job, RegexMapper.class, Text.class, LongWritable.class, LongSumReducer.class);
        job.setCombinerClass(LongSumReducer.class);
        job.getConfiguration().set(RegexMapper.PATTERN, "/[a-f][a-z]+\t");
      }),
  WORDMEDIAN(
      ARTICLES,
      job -> {
        tasks(
            job,
            WordMedian.WordMedianMapper.class,
            IntWritable.class,
            IntWritable.class,
            WordMedian.WordMedianReducer.class);
        job.setCombinerClass(WordMedian.WordMedianReducer.class);
        FileInputFormat.setMaxInputSplitSize(job, 14 << 20);
      }),
  INDEX_DEFLATE(
      PROSE,
      job -> {
        tasks(
            job, TrialTasks.Postings.class, Text.class, LongWritable.class, TrialTasks.Sizes.class);
        compress(job, DefaultCodec.class);
      }),
  STREAMING(VISITS, TrialJob::stream),
  JAVA_ORDER(
      VISITS,
      job -> {
        tasks(job, TrialTasks.UsersByAmount.class, Text.class, Text.class, TrialTasks.Sizes.class);
        job.setSortComparatorClass(TrialTasks.AsNumbers.class);
      }),
  MANY_SPILLS(
      ARTICLES,
      job -> {
        tasks(
            job, TrialTasks.Postings.class, Text.class, LongWritable.class, TrialTasks.Sizes.class);
        job.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 12);
      }),
  NATIVE_SUM(
      ARTICLES,
      job -> {
        tasks(job, TokenCounterMapper.class, Text.class, IntWritable.class, IntSumReducer.class);
        job.setCombinerClass(IntSumReducer.class);
      }),
  SELECT_SNAPPY(
      VISITS,
      job -> {
        tasks(job, FieldSelectionMapper.class, Text.class, Text.class, TrialTasks.Sizes.class);
        job.getConfiguration().set(FieldSelectionHelper.MAP_OUTPUT_KEY_VALUE_SPEC, "4:1,2");
        compress(job, SnappyCodec.class);
      }),
  LONG_KEYS(
      DOCUMENTS,
      job -> {
        job.setInputFormatClass(KeyValueTextInputFormat.class);
        job.setOutputFormatClass(NullOutputFormat.class);
      }),
  PAIRS_AS_TEXT(
      PAIRS,
      job -> {
        job.setInputFormatClass(KeyValueTextInputFormat.class);
        job.setNumReduceTasks(3);
      }),
  LINES_BY_OFFSET(
      TERA,
      job -> {
        job.setOutputKeyClass(LongWritable.class);
        compress(job, SnappyCodec.class);
      });

  final TrialInput input;
  final Consumer<Job> setup;

  TrialJob(TrialInput input, Consumer<Job> setup) {
    this.input = input;
    this.setup = setup;
  }

  boolean isForFitting() {
    return compareTo(WORDCOUNT) < 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @SuppressWarnings("rawtypes")
  private static void tasks(
      Job job,
      Class<? extends Mapper> mapper,
      Class<?> key,
      Class<?> value,
      Class<? extends Reducer> reducer) {
    job.setMapperClass(mapper);
    job.setMapOutputKeyClass(key);
    job.setMapOutputValueClass(value);
    job.setReducerClass(reducer);
  }

  private static void compress(Job job, Class<? extends CompressionCodec> codec) {
    ((JobConf) job.getConfiguration()).setMapOutputCompressorClass(codec);
  }

  /** Pipes each line through {@code cut}, and orders by a number and then by a name. */
  private static void stream(Job job) {
    JobConf conf = (JobConf) job.getConfiguration();
    conf.setMapperClass(PipeMapper.class);
    conf.setMapRunnerClass(PipeMapRunner.class);
    conf.setReducerClass(IdentityReducer.class);
    conf.set("stream.map.streamprocessor", "cut -f1,4");
    conf.setClass("stream.map.input.writer.class", TextInputWriter.class, InputWriter.class);
    conf.setClass("stream.map.output.reader.class", TextOutputReader.class, OutputReader.class);
    conf.setInt("stream.num.map.output.key.fields", 2);
    conf.set("stream.addenvironment", "");
    conf.setKeyFieldComparatorOptions("-k2,2nr -k1,1");
  }
}
