package dev.spillway.cli;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.mapreduce.CombinerPlan;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.internal.probe.SelfTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** What a job's tasks would do on this node, as their own planning decides it. */
final class Diagnosis {
  private final List<String> lines = new ArrayList<>();
  private String result;
  private String problem;

  Diagnosis(JobConf job) {
    try {
      Settings settings = new Settings(job);
      try {
        examineNode(job);
        examineJob(job);
      } catch (CannotRunNatively reason) {
        problem =
            settings.mayFallBack
                ? "The job would fall back to stock: " + reason.getMessage()
                : "The job would fail: " + reason.asRefusal();
      }
    } catch (IOException | RuntimeException | LinkageError failure) {
      problem = "The job would fail: " + explain(failure);
    }
  }

  private static String explain(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ClassNotFoundException) {
        String name = String.valueOf(cause.getMessage()).replaceAll("^Class | not found$", "");
        return "class not found: " + name + " (give doctor the job's jars with -libjars)";
      }
    }
    return failure instanceof IOException ? failure.getMessage() : failure.toString();
  }

  private void examineNode(JobConf job) throws IOException, CannotRunNatively {
    TaskPlan.loadLibrary(job);
    add("Library", "loads, version " + BuildStamp.RELEASE);
    add("Self-test", "sorted, spilled and merged " + SelfTest.run() + " records, on both sides");
  }

  private void examineJob(JobConf job) throws IOException, CannotRunNatively {
    if (Settings.integer(job, MRJobConfig.NUM_REDUCES, 1) == 0) {
      add("Job", "map-only, so it sorts nothing");
      return;
    }
    TaskPlan plan = new TaskPlan(job, TaskType.MAP);
    boolean isOnYarn =
        Settings.text(job, MRConfig.FRAMEWORK_NAME).equals(MRConfig.YARN_FRAMEWORK_NAME);
    add("Records", plan.types.keyClass.getName() + ", " + plan.types.valueClass.getName());
    add("Order", plan.order);
    if (!Settings.text(job, Settings.KEY_LAYOUT).isEmpty()) {
      add(
          "Layout",
          plan.order.source == KeyOrder.Source.DECLARED
              ? "untested, since doctor has no keys; a task that finds it wrong warns, and goes on"
                  + " in Java"
              : "unused, since the order is known");
    }
    add("Combiner", plan.combiner);
    add("Codec", plan.codec);
    add("Encryption", plan.cipher);
    add("Memory", plan.memory(isOnYarn));
    // Makes the job's codec and grouping comparator, as a task would.
    SelfTest.taskOfNoJob(plan, null).javaSide();

    add("Reducers", new TaskPlan(job, TaskType.REDUCE));
    advise(plan);
  }

  private void advise(TaskPlan plan) {
    advisePlugIns(PlugIns.of(plan.job));
    if (plan.order.source == KeyOrder.Source.JAVA) {
      add("Faster", "let tasks infer a native order: -D " + Settings.KEY_INFER + "=true");
    }
    Class<?> value = plan.types.valueClass;
    if (plan.combiner.kind == CombinerPlan.Kind.JAVA
        && plan.combiner.groupsIdenticalKeys
        && (value == LongWritable.class || value == IntWritable.class && !plan.combiner.isOldApi)) {
      String sum = value == IntWritable.class ? "IntSumReducer" : "LongSumReducer";
      String api = plan.combiner.isOldApi ? "mapred.lib." : "mapreduce.lib.reduce.";
      add("Faster", "if the combiner only sums, make it org.apache.hadoop." + api + sum);
    }
    if (plan.codec.kind != CodecPlan.Kind.NONE
        && plan.codec.kind != CodecPlan.Kind.SNAPPY
        && plan.codec.kind != CodecPlan.Kind.LZ4) {
      add(
          "Faster",
          "this codec will take most of the time; for less time and more bytes, use -D "
              + MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC
              + "="
              + SnappyCodec.class.getName());
    }
  }

  private void advisePlugIns(PlugIns plugIns) {
    add("Plug-ins", plugIns);
    if (!plugIns.own().isEmpty()) {
      result = "the job has its own " + plugIns.own() + ", so run and compare leave it as it is";
      return;
    }
    result = "the job can run natively";
    if (!plugIns.triesOurCollectorFirst()) {
      add("Faster", "switch Spillway on: -D " + PlugIns.COLLECTOR + "=" + PlugIns.OUR_COLLECTOR);
    }
    if (!plugIns.shuffle.equals(PlugIns.OUR_SHUFFLE)) {
      add("Faster", "switch its merge on too: -D " + PlugIns.SHUFFLE + "=" + PlugIns.OUR_SHUFFLE);
    }
  }

  private void add(String topic, Object finding) {
    lines.add(line(topic, finding));
  }

  static String line(String topic, Object finding) {
    return String.format("%-12s%s", topic + ":", Settings.oneLine(finding.toString()));
  }

  /** One line for each finding. */
  List<String> findings() {
    return lines;
  }

  /** What the findings come to if there is no problem, or nothing for a job that sorts nothing. */
  Optional<String> result() {
    return Optional.ofNullable(result).map(Settings::oneLine);
  }

  /** Why the job would fall back or fail, or nothing if it would do neither. */
  Optional<String> problem() {
    return Optional.ofNullable(problem).map(Settings::oneLine);
  }
}
