package dev.spillway.rig;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;

/** Runs a small task in a JVM of its own, and prints how it ran. */
public final class OneTask {
  private OneTask() {}

  /** Takes settings, as names and values in turn. */
  public static void main(String[] settings) throws Exception {
    JobConf job = Outcome.job(Text.class, 2, settings);
    job.setBoolean("spillway.fallback", job.getBoolean("may.fall.back", true));
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.job.set(MRConfig.LOCAL_DIR, job.get("local.dir", rig.job.get(MRConfig.LOCAL_DIR)));
      rig.run(
          job.get("collector", MapTaskRig.SPILLWAY),
          Feed.of(job.getInt("records", 100), 2, Awkward::word));
      System.out.printf(
          "native %d, fallback %d, %d records; status: %s%n",
          rig.spillwayCounter("NATIVE_TASKS"),
          rig.spillwayCounter("FALLBACK_TASKS"),
          new Outcome(rig).rows.size(),
          rig.progress);
      Thread.sleep(job.getLong("linger", 0));
    } catch (IOException failure) {
      System.out.println("alive after " + failure);
    }
  }
}
