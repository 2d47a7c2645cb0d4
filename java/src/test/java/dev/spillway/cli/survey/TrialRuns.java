package dev.spillway.cli.survey;

import dev.spillway.SpillwayCollector;
import dev.spillway.SpillwayShuffle;
import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.v2.jobhistory.JHAdminConfig;
import org.apache.hadoop.util.GenericOptionsParser;

/** Runs {@link TrialJob}s both ways on the embedded cluster, and keeps their histories. */
final class TrialRuns {
  private final Path folder;

  TrialRuns(Path folder) {
    this.folder = folder;
  }

  /** The folder exists once both runs have succeeded. */
  Path historyOf(TrialJob trial) {
    return folder.resolve("history").resolve(trial.toString());
  }

  void run(List<TrialJob> trials) throws Exception {
    Files.createDirectories(folder.resolve("history"));
    try (EmbeddedCluster cluster = new EmbeddedCluster()) {
      for (TrialJob trial : trials) {
        System.err.println("Running " + trial + " on stock and with Spillway");
        String history = "/history/" + trial;
        run(trial, cluster.clientConf(), history);
        run(trial, withSpillway(cluster.clientConf()), history);
        FileUtil.copy(
            cluster.fileSystem(),
            new org.apache.hadoop.fs.Path(history),
            historyOf(trial).toFile(),
            false,
            cluster.clientConf());
      }
    }
  }

  private static JobConf withSpillway(JobConf conf) throws IOException {
    new GenericOptionsParser(conf, new String[] {"-libjars", Jars.spillway().toString()});
    conf.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, SpillwayCollector.class.getName());
    conf.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, SpillwayShuffle.class.getName());
    return conf;
  }

  private void run(TrialJob trial, JobConf conf, String history) throws Exception {
    conf.set(JHAdminConfig.MR_HISTORY_INTERMEDIATE_DONE_DIR, history);
    // The last job's master lingers, and must not keep this job's maps from running side by side.
    conf.setInt(MRJobConfig.MR_AM_VMEM_MB, 1024);
    conf.setInt(MRJobConfig.JOB_RUNNING_MAP_LIMIT, 2);
    conf.setMaxMapAttempts(1);
    conf.setMaxReduceAttempts(1);
    Job job = Job.getInstance(conf, trial.toString());
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.setInputPaths(
        job, trial.input.writeUnder(folder.resolve("input")).toUri().toString());
    // Each file is one map, unless the job sets a smaller split.
    job.getConfiguration().setLong("fs.local.block.size", 1 << 30);
    job.getConfiguration().setBoolean("fs.file.impl.disable.cache", true);
    org.apache.hadoop.fs.Path output = new org.apache.hadoop.fs.Path("/output");
    FileOutputFormat.setOutputPath(job, output);
    trial.setup.accept(job);
    if (!job.waitForCompletion(false)) {
      throw new IOException(trial + " failed: " + job.getStatus().getFailureInfo());
    }
    output.getFileSystem(conf).delete(output, true);
  }
}
