package dev.spillway.cli;

import dev.spillway.internal.probe.NodeFacts;
import dev.spillway.internal.probe.NodeProbe;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The small job of {@code doctor --cluster}. Its tasks get the containers of the user's job. */
final class ProbeJob {
  static final long POLL_MILLIS = 500;

  /** Hadoop would try to connect for a quarter of an hour. */
  private static final int CONNECT_MILLIS = 5000;

  /** A past job's settings also name its code, its staged files, and whom to call at its end. */
  private static final Pattern OF_THE_USERS_WORK =
      Pattern.compile(
          "mapred\\..*\\.(class|new-api)|mapreduce\\.job\\.(.*\\.class|jar|dir|id|user\\.name|tags"
              + "|cache\\..*|classpath\\..*|end-notification\\.url)");

  /** Each node that is meant to be in service, by its name. */
  final List<NodeReport> nodes;

  final List<NodeFacts> facts = new ArrayList<>();

  /** What went wrong with the job or a task, one line each. */
  final Set<String> failures = new TreeSet<>();

  final JobConf conf = new JobConf();

  private Job job;
  private Path folder;
  private boolean isCleanedUp;

  ProbeJob(JobConf users) throws IOException {
    String framework = users.get(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    if (!framework.equals(MRConfig.YARN_FRAMEWORK_NAME)) {
      throw new IOException(
          "--cluster needs " + MRConfig.FRAMEWORK_NAME + "=yarn, but it is \"" + framework + "\"");
    }
    users.forEach(
        setting -> {
          if (!OF_THE_USERS_WORK.matcher(setting.getKey()).matches()) {
            conf.set(setting.getKey(), setting.getValue());
          }
        });
    nodes = askForNodes();
  }

  private List<NodeReport> askForNodes() throws IOException {
    YarnConfiguration impatient = new YarnConfiguration(conf);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, CONNECT_MILLIS);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 1000);
    impatient.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
    impatient.setInt(
        CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
    impatient.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_TIMEOUT_KEY, CONNECT_MILLIS);
    impatient.setBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, false);
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(impatient);
      yarn.start();
      NodeState[] states =
          EnumSet.complementOf(EnumSet.of(NodeState.DECOMMISSIONED)).toArray(new NodeState[0]);
      List<NodeReport> reports = new ArrayList<>(yarn.getNodeReports(states));
      reports.sort(Comparator.comparing(NodeReport::getNodeId));
      return reports;
    } catch (IOException | YarnException failure) {
      throw new IOException("cannot ask YARN for its nodes: " + failure.getMessage(), failure);
    }
  }

  String id() {
    return job.getJobID().toString();
  }

  void run(int timeoutSeconds) throws IOException, InterruptedException {
    List<String> hosts =
        nodes.stream()
            .filter(node -> node.getNodeState() == NodeState.RUNNING)
            .map(node -> node.getNodeId().getHost())
            .collect(Collectors.toList());
    if (hosts.isEmpty()) {
      throw new IOException("YARN has no running node");
    }
    // Hadoop's hooks run in order, and this one needs the file systems.
    ShutdownHookManager.get().addShutdownHook(this::cleanUp, RunJar.SHUTDOWN_HOOK_PRIORITY + 1);
    try {
      submit(hosts);
      Terminal.progress("  waiting up to " + timeoutSeconds + " s for " + id());
      await(timeoutSeconds);
      facts.addAll(NodeFacts.readAll(folder, conf));
    } finally {
      cleanUp();
    }
  }

  private synchronized void submit(List<String> hosts) throws IOException, InterruptedException {
    Cluster cluster = new Cluster(conf);
    try {
      // A user who can submit a job can write there, and its tasks have a token for it.
      Path staging = JobSubmissionFiles.getStagingDir(cluster, conf);
      folder = new Path(staging, "spillway-doctor-" + UUID.randomUUID());
    } finally {
      cluster.close();
    }
    Job draft = Job.getInstance(conf, "spillway doctor");
    draft.getConfiguration().set(MRJobConfig.JAR, SpillwayJar.file().toURI().toString());
    NodeProbe.configure(draft, hosts, folder);
    try {
      draft.submit();
    } catch (ClassNotFoundException absent) {
      throw new IOException("cannot submit the job: " + absent, absent);
    }
    job = draft;
  }

  private void await(int timeoutSeconds) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
    int events = 0;
    boolean isComplete = false;
    while (!isComplete && System.nanoTime() - deadline < 0) {
      Thread.sleep(POLL_MILLIS);
      isComplete = job.isComplete();
      events = noteFailedTasks(events);
    }
    if (!isComplete) {
      failures.add(id() + " had not ended after " + timeoutSeconds + " s, so doctor killed it");
    } else if (!job.isSuccessful()) {
      failures.add(id() + " has failed: " + firstLine(job.getStatus().getFailureInfo()));
    }
  }

  /** Returns the number of events that it has seen by now. */
  private int noteFailedTasks(int seenBefore) throws IOException, InterruptedException {
    int seen = seenBefore;
    TaskCompletionEvent[] events;
    do {
      events = job.getTaskCompletionEvents(seen, 1000);
      for (TaskCompletionEvent event : events) {
        if (event.getStatus().name().endsWith("FAILED")) {
          String host = event.getTaskTrackerHttp().replaceAll("^.*//|:-?\\d+$", "");
          String cause = String.join(" ", job.getTaskDiagnostics(event.getTaskAttemptId()));
          failures.add("A task failed on " + host + ": " + firstLine(cause));
        }
      }
      seen += events.length;
    } while (events.length > 0);
    return seen;
  }

  /** It drops the time that YARN puts first, so that equal failures give one line. */
  static String firstLine(String text) {
    return String.valueOf(text).trim().split("\n")[0].replaceFirst("^\\[[-\\d :.]+]", "");
  }

  private synchronized void cleanUp() {
    if (isCleanedUp) {
      return;
    }
    try {
      if (job != null && !job.isComplete()) {
        job.killJob();
      }
      if (folder != null) {
        folder.getFileSystem(conf).delete(folder, true);
      }
    } catch (IOException failure) {
      Terminal.error("cannot end doctor's job and delete " + folder + ": " + failure);
    }
    isCleanedUp = true;
  }
}
