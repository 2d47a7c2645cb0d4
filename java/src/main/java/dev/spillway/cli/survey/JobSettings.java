package dev.spillway.cli.survey;

import dev.spillway.cli.PlugIns;
import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** What a survey keeps of a job's {@code _conf.xml}. */
final class JobSettings {
  final JobCode code;
  final KeyOutlook keys;
  final int counterLimit;

  /** Names each plug-in that is neither stock's nor Spillway's, or is "". */
  final String ownPlugIns;

  final boolean hasOurCollector;
  final boolean hasOurShuffle;
  final boolean hasOurCounters;

  JobSettings(InputStream xml, boolean isUber) throws IOException {
    Configuration job = new Configuration(false);
    // The job's owner wrote this file, so it may neither include others nor see our properties.
    job.setRestrictSystemProperties(true);
    job.addResource(xml, "the job's configuration", true);
    if (job.size() == 0) {
      throw new IOException("it holds no settings");
    }
    code = new JobCode(job);
    keys = KeyOutlook.of(job);
    counterLimit =
        Settings.forgiving(
            job,
            MRJobConfig.COUNTERS_MAX_KEY,
            MRJobConfig.COUNTERS_MAX_DEFAULT,
            0,
            Integer.MAX_VALUE);
    PlugIns plugIns = isUber ? PlugIns.inApplicationMaster(job) : PlugIns.inContainers(job);
    ownPlugIns = plugIns.own().intern();
    hasOurCollector = plugIns.triesOurCollectorFirst();
    hasOurShuffle = plugIns.shuffle.equals(PlugIns.OUR_SHUFFLE);
    hasOurCounters = !Settings.constant(job, Settings.COUNTERS, "TRUE").equals("FALSE");
  }
}
