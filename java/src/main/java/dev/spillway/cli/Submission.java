package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Note;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The changes to one job's settings, which last only while it is being submitted. */
final class Submission {
  static final String LIBJARS = "tmpjars";

  final JobRecord record = new JobRecord();

  private final Configuration job;

  /** With their variables unexpanded, and null for those that were not set. */
  private final Map<String, String> originals = new HashMap<>();

  Submission(Configuration job) {
    this.job = job;
  }

  void addSpillwaysJar() {
    // Local tasks have this JVM's classes.
    if (!PlugIns.runsLocally(job)) {
      remember(LIBJARS);
      Set<String> jars = new LinkedHashSet<>(job.getStringCollection(LIBJARS));
      jars.add(SpillwayJar.file().toURI().toString().replace(",", "%2C"));
      job.set(LIBJARS, String.join(",", jars));
    }
  }

  /**
   * A collector and a shuffle may be two halves of one thing, as a remote shuffle service's are. So
   * a job that has either of its own keeps both.
   */
  void switchTo(Sides sides) {
    JobConf site = new JobConf();
    String own = PlugIns.of(withFinalSettingsOf(site)).own();
    if (!own.isEmpty()) {
      record.set(Note.OWN_PLUG_INS, job.getInt(MRJobConfig.NUM_REDUCES, 1) == 0 ? "" : own);
      return;
    }
    remember(PlugIns.COLLECTOR, PlugIns.SHUFFLE);
    sides.applyTo(job);
    PlugIns wanted = PlugIns.of(job);
    PlugIns loaded = PlugIns.of(withFinalSettingsOf(site));
    if (!loaded.collectors.equals(wanted.collectors)) {
      record.set(Note.FINAL_SETTING, PlugIns.COLLECTOR + "=" + String.join(",", loaded.collectors));
    } else if (!loaded.shuffle.equals(wanted.shuffle)) {
      record.set(Note.FINAL_SETTING, PlugIns.SHUFFLE + "=" + loaded.shuffle);
    }
  }

  /** A program can set what the site has made final, but its tasks follow the site. */
  private Configuration withFinalSettingsOf(Configuration site) {
    Configuration copy = new Configuration(job);
    for (String name : Arrays.asList(PlugIns.COLLECTOR, PlugIns.SHUFFLE)) {
      String value = site.getRaw(name);
      if (value != null && site.getFinalParameters().contains(name)) {
        copy.set(name, value);
      }
    }
    return copy;
  }

  /** Has stock spill at {@code bytes} or at half of its buffer, whichever is less. */
  void spillAt(long bytes) {
    remember(MRJobConfig.IO_SORT_MB, MRJobConfig.MAP_SORT_SPILL_PERCENT);
    int megabytes =
        (int) Math.max(1, Math.min(job.getInt(MRJobConfig.IO_SORT_MB, 100) / 2, bytes >> 20));
    job.setInt(MRJobConfig.IO_SORT_MB, megabytes);
    job.setFloat(
        MRJobConfig.MAP_SORT_SPILL_PERCENT, Math.min(0.7f, (float) bytes / (megabytes << 20)));
  }

  private void remember(String... names) {
    for (String name : names) {
      originals.put(name, job.getRaw(name));
    }
  }

  /** The program may make its next job from this one's settings. */
  void undo() {
    originals.forEach(
        (name, value) -> {
          if (value == null) {
            job.unset(name);
          } else {
            job.set(name, value);
          }
        });
  }
}
