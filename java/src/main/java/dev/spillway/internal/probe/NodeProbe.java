package dev.spillway.internal.probe;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.internal.probe.NodeFacts.Fact;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** A map task that tries Spillway on its node, and reports. */
public final class NodeProbe
    extends Mapper<NullWritable, NullWritable, NullWritable, NullWritable> {
  private static final String FOLDER = "dev.spillway.probe.folder";

  /** Makes {@code job} one whose tasks write their {@link NodeFacts} to a new folder. */
  public static void configure(Job job, List<String> hosts, Path folder) throws IOException {
    Configuration conf = job.getConfiguration();
    folder.getFileSystem(conf).mkdirs(folder);
    conf.set(FOLDER, folder.toString());
    conf.setStrings(HostSplits.HOSTS, hosts.toArray(new String[0]));
    job.setInputFormatClass(HostSplits.class);
    job.setMapperClass(NodeProbe.class);
    job.setOutputFormatClass(NullOutputFormat.class);
    job.setNumReduceTasks(0);
    job.setSpeculativeExecution(false);
    conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, false);
    // A broken node must neither be hidden by a second attempt elsewhere nor end the job.
    job.setMaxMapAttempts(1);
    conf.setInt(MRJobConfig.MAP_FAILURES_MAX_PERCENT, 100);
  }

  @Override
  public void run(Context task) throws IOException {
    JobConf job = new JobConf(task.getConfiguration());
    NodeFacts facts = new NodeFacts();
    facts.set(Fact.NODE, System.getenv("NM_HOST") + ":" + System.getenv("NM_PORT"));
    facts.set(Fact.VERSION, BuildStamp.RELEASE);
    facts.set(Fact.INSTALLED_JAR, installedJar());
    facts.set(
        Fact.JAVA,
        String.format(
            "%s (%s) on %s",
            System.getProperty("java.version"),
            System.getProperty("java.vendor"),
            System.getProperty("os.arch")));
    facts.set(
        Fact.GARBAGE_COLLECTORS,
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .map(GarbageCollectorMXBean::getName)
            .collect(Collectors.joining(", ")));
    try {
      facts.set(Fact.MEMORY, memory(job));
      TaskPlan.loadLibrary(job);
      SelfTest.run();
    } catch (CannotRunNatively reason) {
      facts.set(Fact.PROBLEM, reason.getMessage());
    } catch (IOException | RuntimeException | LinkageError failure) {
      facts.set(Fact.PROBLEM, failure.toString());
    }
    facts.write(new Path(job.get(FOLDER)), task.getTaskAttemptID().toString(), job);
  }

  private static String memory(JobConf job) throws IOException {
    int stockMb = Settings.integer(job, MRJobConfig.IO_SORT_MB, 100);
    MemoryPlan plan =
        new MemoryPlan(
            new Settings(job), MRJobConfig.IO_SORT_MB, stockMb, MemoryPlan.isInContainer());
    return plan + "; the heap has " + (Runtime.getRuntime().maxMemory() >> 20) + " MB";
  }

  /** YARN keeps the files that came with a job in a folder of that job's user. */
  private static String installedJar() throws IOException {
    String member = TaskPlan.class.getName().replace('.', '/') + ".class";
    for (URL copy : Collections.list(TaskPlan.class.getClassLoader().getResources(member))) {
      if (!copy.getPath().contains("/usercache/")) {
        // Each node numbers the folders of its shared cache, which holds a framework's archive.
        return copy.getPath().replaceAll("^.*/filecache/\\d+/|^file:|!/.*$", "");
      }
    }
    return "";
  }
}
