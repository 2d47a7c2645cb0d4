package dev.spillway.internal.plan;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;

/** How a job's tasks of one type will run. Making it finds every mistake in the job's settings. */
public final class TaskPlan {
  public final JobConf job;
  public final Settings settings;
  public final RecordTypes types;
  public final KeyOrder order;
  public final CombinerPlan combiner;
  public final CodecPlan codec;
  public final CipherPlan cipher;

  /** What the task has asked YARN for. */
  public final int cores;

  public TaskPlan(JobConf job, TaskType type) throws IOException {
    this.job = job;
    settings = new Settings(job);
    types = new RecordTypes(job);
    order = KeyOrder.of(job, settings, types);
    combiner = new CombinerPlan(job, type, types, order);
    codec = CodecPlan.of(job);
    cipher = CipherPlan.of(job, type);
    String side = type == TaskType.MAP ? "mapreduce.map." : "mapreduce.reduce.";
    int asked = Settings.forgiving(job, side + "cpu.vcores", 1, 1, Integer.MAX_VALUE);
    cores = Settings.forgiving(job, side + "resource.vcores", asked, 1, Integer.MAX_VALUE);
  }

  @Override
  public String toString() {
    return "order: "
        + order
        + "; combiner: "
        + combiner
        + "; codec: "
        + codec
        + "; encryption: "
        + cipher;
  }
}
