package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.spillway.rig.SiteDefault;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which jobs the commands switch, and which they leave as they are. */
class SubmissionTest {
  private static final String NATIVETASK =
      "org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator";

  private static JobConf job(String collectors, String shuffle) {
    JobConf job = new JobConf();
    job.set(PlugIns.COLLECTOR, collectors(collectors));
    job.set(
        PlugIns.SHUFFLE,
        shuffle.replace("STOCK", PlugIns.STOCK_SHUFFLE).replace("OURS", PlugIns.OUR_SHUFFLE));
    return job;
  }

  private static String collectors(String list) {
    return list.replace("STOCK", PlugIns.STOCK_COLLECTOR).replace("OURS", PlugIns.OUR_COLLECTOR);
  }

  private static String raw(JobConf job) {
    return job.getRaw(PlugIns.COLLECTOR) + " | " + job.getRaw(PlugIns.SHUFFLE);
  }

  private static void assertKept(JobConf job, String reason) {
    String before = raw(job);
    for (Sides sides : Sides.values()) {
      Submission submission = new Submission(job);
      submission.switchTo(sides);
      assertEquals(before, raw(job));
      assertContains(submission.record.get(JobRecord.Note.OWN_PLUG_INS), reason);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "a.Collector, a.Shuffle, collector a.Collector and shuffle a.Shuffle",
    "a.Collector, STOCK, collector a.Collector",
    "STOCK, ' a.Shuffle ', shuffle a.Shuffle",
    "OURS, a.Shuffle, shuffle a.Shuffle",
    "'" + NATIVETASK + " , STOCK', OURS, collector " + NATIVETASK,
    "'OURS,a.Collector', STOCK, collector a.Collector"
  })
  void eitherPlugInKeepsBoth(String collectors, String shuffle, String reason) {
    assertKept(job(collectors, shuffle), reason);
  }

  @ParameterizedTest
  @CsvSource({
    "STOCK, STOCK, OURS",
    "' STOCK\n', '\n STOCK ', OURS",
    "' OURS ', ' OURS ', OURS",
    "'STOCK,OURS', STOCK, OURS",
    "'OURS , STOCK', STOCK, 'OURS,STOCK'"
  })
  void stocksAndSpillwaysAreNobodysOwn(String collectors, String shuffle, String switched) {
    JobConf job = job(collectors, shuffle);
    String before = raw(job);
    Submission submission = new Submission(job);
    submission.switchTo(Sides.BOTH);
    assertEquals(collectors(switched) + " | " + PlugIns.OUR_SHUFFLE, raw(job));
    assertFalse(submission.record.hasOwnPlugIns());
    submission.undo();
    assertEquals(before, raw(job));
    new Submission(job).switchTo(Sides.NONE);
    assertEquals(raw(job("STOCK", "STOCK")), raw(job));
  }

  @Test
  void theSitesDefaultIsSwitchedOffUnlessTheTasksGetAnotherPlugIn() throws IOException {
    JobConf job = SiteDefault.addTo(new JobConf());
    job.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    JobConf stock = new JobConf(job);
    new Submission(stock).switchTo(Sides.NONE);
    assertEquals(raw(job("STOCK", "STOCK")), raw(stock));
    job.set(MRJobConfig.REDUCE_JAVA_OPTS, "-Xmx1g -Dspillway.site.shuffle=a.Shuffle");
    assertKept(job, "shuffle a.Shuffle");
  }

  @Test
  void aFinalPlugInOfTheSitesCountsWhateverTheProgramSets(@TempDir Path site) throws IOException {
    Files.write(
        site.resolve("mapred-site.xml"),
        Collections.singleton(
            "<configuration><property><name>"
                + PlugIns.SHUFFLE
                + "</name><value>a.Shuffle</value><final>true</final></property></configuration>"));
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {site.toUri().toURL()}, before)) {
      Thread.currentThread().setContextClassLoader(loader);
      assertKept(job("STOCK", "STOCK"), "shuffle a.Shuffle");
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }
}
