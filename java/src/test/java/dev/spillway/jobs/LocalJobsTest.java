package dev.spillway.jobs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.spillway.rig.MapTaskRig;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.streaming.StreamJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whole jobs on the local runner, against stock. */
@Timeout(300)
class LocalJobsTest {
  private static JobConf conf(String... settings) {
    return Jobs.withSpillway(Jobs.local(settings));
  }

  @Test
  void parallelMapsFirstInAListOfCollectors() throws Exception {
    JobConf conf = conf("mapreduce.local.map.tasks.maximum", "2");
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
    assertFalse(
        Jobs.prepare(conf("spillway.key.layout", "int,int"), Jobs::secondarySort)
            .waitForCompletion(false));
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
    job.setInt("stream.num.map.output.key.fields", 2);
    job.setInt("stream.num.reduce.output.key.fields", 2);
    job.setOutputKeyComparatorClass(KeyFieldBasedComparator.class);
    job.set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, "-k2,2nr");
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setNumMapTasks(1);
    org.apache.hadoop.mapred.Counters counters = JobClient.runJob(job).getCounters();
    assertEquals(nativeTasks, counters.findCounter("Spillway", "NATIVE_TASKS").getValue());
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
}
