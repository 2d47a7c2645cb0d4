package dev.spillway;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** How a job's map tasks will run. Making it finds every mistake in the job's settings. */
final class TaskPlan {
  final JobConf job;
  final Settings settings;
  final RecordTypes types;
  final OrderPlan order;
  final CombinerPlan combiner;
  final CodecPlan codec;
  final CipherPlan cipher;

  /** It changes if the heap does not lend. */
  MemoryPlan memory;

  /** {@code container} is null outside YARN. */
  TaskPlan(JobConf job, Container container) throws IOException {
    this.job = job;
    settings = new Settings(job);
    types = new RecordTypes(job);
    order = OrderPlan.of(job, types);
    combiner = new CombinerPlan(job, types, order);
    codec = CodecPlan.of(job);
    cipher = CipherPlan.of(job);
    memory = MemoryPlan.of(settings, container, order.source != OrderPlan.Source.EXACT);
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
        + cipher
        + "; memory: "
        + memory
        + "; partitions: "
        + settings.partitions;
  }
}
