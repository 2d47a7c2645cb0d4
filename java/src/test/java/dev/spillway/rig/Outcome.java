package dev.spillway.rig;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What one task leaves: its records as a reducer reads them, and its counters. */
public final class Outcome {
  private static final JobConf DEFAULTS = new JobConf();

  public final List<Row> rows = new ArrayList<>();
  public final long javaOrderTasks;
  public final long outputSize;
  private final Map<TaskCounter, Long> counters = new EnumMap<>(TaskCounter.class);

  /** Reads the output of a task that has been flushed. */
  public Outcome(MapTaskRig rig) throws IOException {
    OutputReader.read(
        rig, (partition, key, value) -> rows.add(new Row(partition, copy(key), copy(value))));
    for (TaskCounter name : TaskCounter.values()) {
      counters.put(name, rig.counter(name));
    }
    javaOrderTasks = rig.spillwayCounter("JAVA_ORDER_TASKS");
    outputSize = rig.outputFile().length();
  }

  static byte[] copy(DataInputBuffer field) {
    return Arrays.copyOfRange(field.getData(), field.getPosition(), field.getLength());
  }

  /** A job with {@code IntWritable} values, a buffer of 1 MB, and no fallback. */
  public static JobConf job(Class<?> keyClass, int partitions, String... settings) {
    synchronized (DEFAULTS) {
      // Parses Hadoop's default files once for all copies.
      DEFAULTS.size();
    }
    JobConf job = new JobConf(DEFAULTS);
    job.setMapOutputKeyClass(keyClass);
    job.setMapOutputValueClass(IntWritable.class);
    job.setNumReduceTasks(partitions);
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setBoolean("spillway.fallback", false);
    for (int at = 0; at < settings.length; at += 2) {
      job.set(settings[at], settings[at + 1]);
    }
    return job;
  }

  public static Outcome ofStock(JobConf job, Feed feed) throws Exception {
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(MapTaskRig.STOCK, feed);
      return new Outcome(rig);
    }
  }

  /** Asserts that the task ran natively, and left only its two files, or none if it throws. */
  public static Outcome ofSpillway(JobConf job, Feed feed) throws Exception {
    try (MapTaskRig rig = new MapTaskRig(job)) {
      try {
        rig.run(MapTaskRig.SPILLWAY, feed);
      } catch (Exception | Error failure) {
        assertEquals(Collections.emptyList(), rig.files());
        throw failure;
      }
      assertEquals(1, rig.spillwayCounter("NATIVE_TASKS"));
      assertEquals(0, rig.spillwayCounter("FALLBACK_TASKS"));
      assertEquals(2, rig.files().size());
      return new Outcome(rig);
    }
  }

  public long counter(TaskCounter name) {
    return counters.get(name);
  }

  public boolean hasSpilled() {
    return counter(TaskCounter.SPILLED_RECORDS) > rows.size();
  }
}
