package dev.spillway.cli.survey;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where there is nothing to gain, or something to check. */
class NotesTest {
  private static final String COLLECTOR = MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR;

  @TempDir Path folder;
  private final MadeJob job = new MadeJob(1, "job");

  private Group group(MadeJob... jobs) throws Exception {
    return Surveys.of(folder, jobs).groups.get(0);
  }

  @Test
  void anOrdinaryJobHasNone() throws Exception {
    Group group = group(job.set(COLLECTOR, " org.apache.hadoop.mapred.MapTask$MapOutputBuffer\n"));
    assertEquals(Collections.emptyMap(), group.notes());
    assertTrue(group.saving.low > 0);
  }

  @Test
  void aMapOnlyJobGainsNothing() throws Exception {
    job.reducers = 0;
    Group group = group(job);
    assertEquals(EnumSet.of(Note.MAP_ONLY), group.notes().keySet());
    assertEquals(0, group.saving.high);
  }

  @ParameterizedTest
  @CsvSource({
    COLLECTOR + ", collector other.PlugIn",
    MRConfig.SHUFFLE_CONSUMER_PLUGIN + ", shuffle other.PlugIn"
  })
  void norDoesOneWithAnotherPlugIn(String setting, String words) throws Exception {
    Group group = group(job.set(setting, "other.PlugIn"));
    assertContains(group.notes().get(Note.OWN_PLUG_IN), words);
    assertEquals(0, group.saving.high);
  }

  @Test
  void theSitesDefaultWithoutCountersIsRecognized() throws Exception {
    job.set(COLLECTOR, "${spillway.site.collector}")
        .set("spillway.site.collector", "org.apache.hadoop.mapred.MapTask$MapOutputBuffer")
        .set(
            MRJobConfig.MAPRED_MAP_ADMIN_JAVA_OPTS,
            "-Dspillway.site.collector=dev.spillway.SpillwayCollector")
        .set(Settings.COUNTERS, " False ");
    History run = group(job).latest();
    assertEquals(2, run.nativeMaps);
    assertEquals(0, run.nativeReducers);
  }

  @ParameterizedTest
  @CsvSource({"109, 120, false", "110, 120, true", "110, ' 500 ', false", "45, 50, true"})
  void countersAreHeldAgainstTheJobsOwnLimit(int count, String limit, boolean isNear)
      throws Exception {
    for (int counter = 0; counter < count; counter++) {
      job.counters.findCounter("own", "counter " + counter).increment(1);
    }
    assertEquals(
        isNear,
        group(job.set(MRJobConfig.COUNTERS_MAX_KEY, limit)).notes().containsKey(Note.COUNTERS));
  }

  @ParameterizedTest
  @CsvSource({
    "shop.Key, , , 4000000, ",
    "shop.Key, , , 1000, too little",
    "shop.Key, spillway.key.layout, 'text,long', 1000, ",
    "shop.Key, spillway.key.infer, ' FALSE', 4000000, spillway.key.infer",
    "org.apache.hadoop.io.Text, "
        + MRJobConfig.KEY_COMPARATOR
        + ", shop.Order, 4000000, own comparator",
    "org.apache.hadoop.io.Text, "
        + MRJobConfig.KEY_COMPARATOR
        + ", org.apache.hadoop.mapred.lib.KeyFieldBasedComparator, 1000, ",
    "org.apache.pig.impl.io.NullableText, "
        + MRJobConfig.KEY_COMPARATOR
        + ", org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.JobControlCompiler$PigCharArrayWritableComparator,"
        + " 1000, ",
  })
  void keysThatWillProbablyBeOrderedInJava(
      String key, String setting, String value, long records, String why) throws Exception {
    job.records(records).set(MRJobConfig.MAP_OUTPUT_KEY_CLASS, key);
    String note =
        group(setting == null ? job : job.set(setting, value)).notes().get(Note.JAVA_ORDER);
    assertTrue(why == null ? note == null : note.contains(why), note);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Text.class,
        BytesWritable.class,
        MD5Hash.class,
        NullWritable.class,
        BooleanWritable.class,
        ByteWritable.class,
        ShortWritable.class,
        IntWritable.class,
        VIntWritable.class,
        LongWritable.class,
        VLongWritable.class,
        FloatWritable.class,
        DoubleWritable.class,
        HiveKey.class,
        ImmutableBytesWritable.class,
        NameAndTime.class
      })
  void theOutlookByNameAgreesWithATasksPlan(Class<?> key) throws Exception {
    JobConf conf = Outcome.job(key, 2);
    boolean infers = new TaskPlan(conf, TaskType.MAP).order.source == KeyOrder.Source.INFERRED;
    assertEquals(infers ? KeyOutlook.INFERRED : KeyOutlook.NATIVE, KeyOutlook.of(conf));
  }

  @Test
  void spillwaysRunsShowTheirFallbacksAndTheirOrder() throws Exception {
    job.count("NATIVE_TASKS", 1)
        .count("FALLBACK_TASKS", 1)
        .count("FALLBACK_REDUCES", 1)
        .count("JAVA_ORDER_TASKS", 1);
    Group group =
        group(
            job,
            new MadeJob(2, "job").count("FALLBACK_TASKS", 2),
            new MadeJob(3, "job").onSpillway());
    assertContains(group.notes().get(Note.FALLBACK), "3 maps and 1 reducer", "(2 of 3 runs)");
    assertContains(group.notes().get(Note.JAVA_ORDER), "1 of 2 maps");
    assertEquals(2, group.spillwayRuns());
  }
}
