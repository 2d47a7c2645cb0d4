package dev.spillway.jobs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ReduceTaskRig;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.SkipBadRecords;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.lib.TokenCountMapper;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whole jobs on the local runner, against stock. */
@Timeout(300)
class LocalJobsTest {
  private static JobConf conf(String... settings) {
    return Jobs.withSpillway(Jobs.local(settings));
  }

  @Test
  void parallelTasksAndFirstInAListOfCollectors() throws Exception {
    JobConf conf =
        conf("mapreduce.local.map.tasks.maximum", "2", "mapreduce.local.reduce.tasks.maximum", "2");
    conf.setStrings(
        MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapTaskRig.SPILLWAY, MapTaskRig.STOCK);
    Jobs.check(conf, Jobs::wordCount, 0);
  }

  @Test
  void secondarySortWithItsLayout() throws Exception {
    Jobs.check(conf("spillway.key.layout", "fixed(8)"), Jobs::secondarySort, 0);
  }

  @Test
  void secondarySortWithALayoutThatMixedSignsBreak() throws Exception {
    Jobs.check(conf("spillway.key.layout", "int,int"), Jobs::secondarySort, Jobs.MAPS);
  }

  private static byte[] stream(JobConf conf, int nativeTasks) throws Exception {
    Path folder = Jobs.newFolder(conf);
    JobConf job =
        StreamJob.createJob(
            new String[] {
              "-input",
              folder + "/in",
              "-output",
              folder + "/out",
              "-mapper",
              "cat",
              "-reducer",
              "cut -f2",
              "-combiner",
              "cat"
            });
    job.set(
        MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR,
        conf.get(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR));
    job.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, conf.get(MRConfig.SHUFFLE_CONSUMER_PLUGIN));
    job.setInt("stream.num.map.output.key.fields", 2);
    job.setInt("stream.num.reduce.output.key.fields", 2);
    job.setOutputKeyComparatorClass(KeyFieldBasedComparator.class);
    job.set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, "-k2,2nr");
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setNumMapTasks(1);
    org.apache.hadoop.mapred.Counters counters = JobClient.runJob(job).getCounters();
    assertEquals(nativeTasks, counters.findCounter("Spillway", "NATIVE_TASKS").getValue());
    assertEquals(
        Math.min(1, nativeTasks), counters.findCounter("Spillway", "NATIVE_REDUCES").getValue());
    assertEquals(0, counters.findCounter("Spillway", "JAVA_ORDER_TASKS").getValue());
    return Jobs.output(conf, new Path(folder, "out"));
  }

  @Test
  void streamingByADescendingNumber() throws Exception {
    assertArrayEquals(stream(Jobs.local(), 0), stream(conf(), Jobs.MAPS));
  }

  private static final Schema PAIR =
      SchemaBuilder.record("Pair")
          .fields()
          .requiredString("name")
          .name("score")
          .orderDescending()
          .type()
          .longType()
          .noDefault()
          .endRecord();

  public static final class ToAvro
      extends Mapper<Object, Text, AvroKey<GenericRecord>, IntWritable> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      GenericRecord pair = new GenericData.Record(PAIR);
      pair.put("name", fields[0]);
      pair.put("score", Long.parseLong(fields[1]));
      context.write(new AvroKey<>(pair), new IntWritable(1));
    }
  }

  @Test
  void avroKeys() throws Exception {
    Jobs.Setup avro =
        job -> {
          job.setMapperClass(ToAvro.class);
          job.setMapOutputValueClass(IntWritable.class);
          AvroJob.setMapOutputKeySchema(job, PAIR);
        };
    Jobs.check(conf(), avro, 0);
  }

  /** Reads each key's values twice, and stops long before its input ends. */
  public static final class Rereading extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      for (int keys = 0; keys < 2000 && context.nextKey(); keys++) {
        MarkableIterator<IntWritable> values =
            new MarkableIterator<>(context.getValues().iterator());
        int sum = 0;
        values.mark();
        for (int pass = 0; pass < 2; pass++) {
          while (values.hasNext()) {
            sum += values.next().get();
          }
          values.reset();
        }
        ((ReduceContext.ValueIterator<?>) context.getValues().iterator()).resetBackupStore();
        context.write(context.getCurrentKey(), new IntWritable(sum));
      }
    }
  }

  @Test
  void aReducerMarksItsValuesAndStopsEarly() throws Exception {
    Jobs.check(
        conf(ReduceTaskRig.ALL_TO_DISK),
        job -> {
          Jobs.wordCount(job);
          job.setReducerClass(Rereading.class);
          job.getConfiguration().setInt(MRJobConfig.REDUCE_MARKRESET_BUFFER_SIZE, 1 << 20);
        },
        0);
  }

  /** As a later attempt of a task that skips bad records has it. */
  public static final class SkippingShuffle<K, V> implements ShuffleConsumerPlugin<K, V> {
    private ShuffleConsumerPlugin<K, V> plugin;

    @Override
    @SuppressWarnings("unchecked")
    public void init(Context<K, V> context) {
      Task task = context.getReduceTask();
      task.setSkipping(true);
      SkipBadRecords.setSkipOutputPath(context.getJobConf(), null);
      assertDoesNotThrow(
          () -> {
            Object ranges = task.getSkipRanges();
            Constructor<?> range =
                Class.forName(ranges.getClass().getName() + "$Range")
                    .getDeclaredConstructor(long.class, long.class);
            Method add = ranges.getClass().getDeclaredMethod("add", range.getDeclaringClass());
            AccessibleObject.setAccessible(new AccessibleObject[] {range, add}, true);
            add.invoke(ranges, range.newInstance(10L, 500L));
          });
      plugin =
          ReflectionUtils.newInstance(
              context.getJobConf().getClass("real.plugin", null, ShuffleConsumerPlugin.class),
              null);
      plugin.init(context);
    }

    @Override
    public RawKeyValueIterator run() throws IOException, InterruptedException {
      return plugin.run();
    }

    @Override
    public void close() {
      plugin.close();
    }
  }

  @Test
  void anOldApiReducerSkipsTheSameGroups() throws Exception {
    List<byte[]> outputs = new ArrayList<>();
    for (String plugin : Arrays.asList(ReduceTaskRig.STOCK, ReduceTaskRig.SPILLWAY)) {
      JobConf job =
          Jobs.local(
              "real.plugin",
              plugin,
              MRConfig.SHUFFLE_CONSUMER_PLUGIN,
              SkippingShuffle.class.getName());
      Path folder = Jobs.newFolder(job);
      job.set("mapreduce.input.fileinputformat.inputdir", folder + "/in");
      job.set("mapreduce.output.fileoutputformat.outputdir", folder + "/out");
      job.setMapperClass(TokenCountMapper.class);
      job.setReducerClass(org.apache.hadoop.mapred.lib.LongSumReducer.class);
      job.setOutputKeyClass(Text.class);
      job.setOutputValueClass(LongWritable.class);
      org.apache.hadoop.mapred.Counters counters = JobClient.runJob(job).getCounters();
      assertEquals(500, counters.getCounter(TaskCounter.REDUCE_SKIPPED_GROUPS));
      assertEquals(outputs.size(), counters.findCounter("Spillway", "NATIVE_REDUCES").getValue());
      outputs.add(Jobs.output(job, new Path(folder, "out")));
    }
    assertArrayEquals(outputs.get(0), outputs.get(1));
  }
}
