package dev.spillway.rig;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;

/** Tez on an embedded cluster. Its nodes have Hadoop and Tez, but not Spillway. */
public final class TezCluster {
  public static final String SCHEDULER = "dev.spillway.SpillwayTezScheduler";

  private final EmbeddedCluster cluster;
  private final Path jar;

  /** Copies Spillway's jar to HDFS. The caller closes the cluster. */
  public TezCluster(EmbeddedCluster cluster) throws IOException {
    this.cluster = cluster;
    FileSystem files = cluster.fileSystem();
    jar = files.makeQualified(new Path("/apps/spillway/spillway.jar"));
    files.copyFromLocalFile(new Path(Jars.spillway().toUri()), jar);
  }

  /** A new copy of a client's settings for stock Tez. Tasks have Tez's own JVM options. */
  public TezConfiguration clientConf() throws IOException {
    TezConfiguration conf = new TezConfiguration(cluster.clientConf());
    conf.setBoolean(TezConfiguration.TEZ_IGNORE_LIB_URIS, true);
    conf.setBoolean(TezConfiguration.TEZ_USE_CLUSTER_HADOOP_LIBS, true);
    conf.set(YarnConfiguration.YARN_APPLICATION_CLASSPATH, Jars.classPathWithoutSpillway());
    conf.set(
        TezConfiguration.TEZ_AM_LAUNCH_CMD_OPTS, conf.get(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS));
    conf.setBoolean(TezConfiguration.TEZ_AM_WEBSERVICE_ENABLE, false);
    conf.setInt(TezConfiguration.TEZ_AM_RM_HEARTBEAT_INTERVAL_MS_MAX, 100);
    conf.setInt(TezConfiguration.TEZ_DAG_STATUS_POLLINTERVAL_MS, 100);
    conf.setInt(TezConfiguration.TEZ_AM_SLEEP_TIME_BEFORE_EXIT_MILLIS, 500);
    // With one node, every fetch would otherwise read the producer's file and skip the shuffle.
    conf.setBoolean(TezRuntimeConfiguration.TEZ_RUNTIME_OPTIMIZE_LOCAL_FETCH, false);
    return conf;
  }

  /** For small DAGs, in which a JVM's start takes most of the time. No task gets a second try. */
  public TezConfiguration quickConf() throws IOException {
    TezConfiguration conf = clientConf();
    conf.set(TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS, EmbeddedCluster.QUICK_START);
    conf.setInt(TezConfiguration.TEZ_AM_TASK_MAX_FAILED_ATTEMPTS, 1);
    return conf;
  }

  /** Gives the application master all of the node but 1 GB, so that tasks share one container. */
  public static void leaveRoomForOneTask(Configuration conf) {
    conf.setInt(
        TezConfiguration.TEZ_AM_RESOURCE_MEMORY_MB,
        YarnConfiguration.DEFAULT_YARN_MINICLUSTER_NM_PMEM_MB - 1024);
  }

  /** Adds the two settings with which a user switches Spillway on. */
  public <T extends Configuration> T withSpillway(T conf) {
    conf.set(TezConfiguration.TEZ_AUX_URIS, jar.toString());
    conf.set(TezConfiguration.TEZ_AM_DAG_SCHEDULER_CLASS, SCHEDULER);
    return conf;
  }

  public FileSystem fileSystem() throws IOException {
    return cluster.fileSystem();
  }
}
