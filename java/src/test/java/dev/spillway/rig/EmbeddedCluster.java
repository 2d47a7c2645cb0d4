package dev.spillway.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.logging.LogManager;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MiniMRClientCluster;
import org.apache.hadoop.mapred.MiniMRClientClusterFactory;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** HDFS and YARN in this JVM, with real task JVMs. Its nodes have Hadoop, but not Spillway. */
public final class EmbeddedCluster implements AutoCloseable {
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private final MiniDFSCluster hdfs;
  private final MiniMRClientCluster yarn;

  public EmbeddedCluster() throws IOException {
    this(false);
  }

  public EmbeddedCluster(boolean checksAddressSpace) throws IOException {
    this(checksAddressSpace, 1);
  }

  public EmbeddedCluster(boolean checksAddressSpace, int nodes) throws IOException {
    // The web pages' libraries would log to the terminal.
    LogManager.getLogManager().reset();
    Configuration conf = new Configuration();
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, Files.createTempDirectory("hdfs").toString());
    conf.setInt("dfs.replication", 1);
    hdfs = new MiniDFSCluster.Builder(conf).build();
    conf.setBoolean(MRConfig.MAPREDUCE_MINICLUSTER_CONTROL_RESOURCE_MONITORING, true);
    // Without this too, the checks are on but nothing runs them.
    conf.setBoolean(YarnConfiguration.YARN_MINICLUSTER_CONTROL_RESOURCE_MONITORING, true);
    // As Hadoop's scripts set it on a real node.
    conf.set(YarnConfiguration.NM_ADMIN_USER_ENV, "MALLOC_ARENA_MAX=4");
    conf.setBoolean(YarnConfiguration.NM_PMEM_CHECK_ENABLED, true);
    conf.setBoolean(YarnConfiguration.NM_VMEM_CHECK_ENABLED, checksAddressSpace);
    conf.setInt(YarnConfiguration.NM_CONTAINER_MON_INTERVAL_MS, 500);
    conf.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
    conf.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100);
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 512);
    conf.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 1);
    yarn = MiniMRClientClusterFactory.create(MiniDFSCluster.class, "cluster", nodes, conf);
  }

  /** A new copy of the settings that a client of this cluster has. */
  public JobConf clientConf() throws IOException {
    JobConf conf = new JobConf(yarn.getConfig());
    // Otherwise containers get this JVM's class path, and the factory's jars.
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, false);
    for (String name : Arrays.asList(MRJobConfig.CACHE_FILES, MRJobConfig.CLASSPATH_FILES)) {
      conf.unset(name);
    }
    conf.set(MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH, Jars.classPathWithoutSpillway());
    conf.set(
        MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS,
        QUICK_START
            + " -XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED");
    conf.setInt(MRJobConfig.MR_AM_TO_RM_HEARTBEAT_INTERVAL_MS, 100);
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 200);
    conf.setInt(Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, 200);
    conf.setFloat(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, 1);
    conf.setSpeculativeExecution(false);
    return conf;
  }

  /** For small jobs, in which a JVM's start takes most of the time. */
  public JobConf quickConf() throws IOException {
    JobConf conf = clientConf();
    conf.set("mapreduce.admin.map.child.java.opts", QUICK_START);
    conf.set("mapreduce.admin.reduce.child.java.opts", QUICK_START);
    conf.setMaxMapAttempts(1);
    conf.setMaxReduceAttempts(1);
    return conf;
  }

  public FileSystem fileSystem() throws IOException {
    return hdfs.getFileSystem();
  }

  @Override
  public void close() throws IOException {
    try {
      yarn.stop();
    } finally {
      hdfs.shutdown();
    }
  }
}
