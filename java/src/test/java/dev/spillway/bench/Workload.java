package dev.spillway.bench;

import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** A job's settings, its records, and the loop that collects them. */
abstract class Workload {
  final int records;
  final int partitions;

  private Consumer<JobConf> settings;

  Workload(int records, int partitions, Class<?> keyClass, Class<?> valueClass) {
    this.records = records;
    this.partitions = partitions;
    settings =
        job -> {
          job.setNumReduceTasks(partitions);
          job.setMapOutputKeyClass(keyClass);
          job.setMapOutputValueClass(valueClass);
        };
  }

  final Workload with(Consumer<JobConf> more) {
    settings = settings.andThen(more);
    return this;
  }

  final Workload with(String name, String value) {
    return with(job -> job.set(name, value));
  }

  final JobConf job() {
    JobConf job = new JobConf();
    settings.accept(job);
    return job;
  }

  abstract Input generate(SplittableRandom random);

  /** Sets reused Writables and collects them, as a mapper would. */
  abstract void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException;
}
