package dev.spillway.jobs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.SiteDefault;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The manual's settings for the site's default, on a cluster whose nodes have the jar. */
@Tag("slow")
@Timeout(400)
class SiteDefaultTest {
  private static EmbeddedCluster cluster;

  @BeforeAll
  @Timeout(300)
  static void start() throws IOException {
    cluster = new EmbeddedCluster();
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  private static JobConf site() throws IOException {
    JobConf conf = SiteDefault.addTo(cluster.quickConf());
    conf.setStrings(
        MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
        Jars.classPathWithoutSpillway(),
        Jars.spillway().toString());
    return conf;
  }

  private static void wordCount(Job job) {
    Jobs.wordCount(job);
    job.setNumReduceTasks(1);
  }

  @Test
  void aJobWithOptionsOfItsOwnRunsNatively() throws Exception {
    JobConf conf = site();
    conf.set(MRJobConfig.MAP_JAVA_OPTS, "-Xmx400m");
    conf.set(MRJobConfig.REDUCE_JAVA_OPTS, "-Xmx400m");
    Jobs.check(conf, SiteDefaultTest::wordCount, 0);
  }

  @Test
  void anUberJobRunsNatively() throws Exception {
    JobConf conf = site();
    conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, true);
    assertTrue(Jobs.check(conf, SiteDefaultTest::wordCount, 0).isUber());
  }

  @Test
  void aJobCanOptOut() throws Exception {
    JobConf conf = site();
    conf.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapTaskRig.STOCK);
    conf.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ReduceTaskRig.STOCK);
    Job job = Jobs.run(conf, SiteDefaultTest::wordCount);
    assertEquals(0, job.getCounters().getGroup("Spillway").size());
    Jobs.assertStocksOutput(job, SiteDefaultTest::wordCount);
  }
}
