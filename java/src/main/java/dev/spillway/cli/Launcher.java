package dev.spillway.cli;

import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.RunJar;

/** Starts the user's program in a child JVM, with the command's settings in every configuration. */
final class Launcher {
  static final String SETTINGS = "spillway-options.xml";

  private Launcher() {}

  public static void main(String[] arguments) throws Throwable {
    // Each of these adds its own files when it is first used, and a later file overrides an
    // earlier.
    new JobConf(false);
    for (String name : Arrays.asList("hdfs-default.xml", "hdfs-site.xml", SETTINGS)) {
      Configuration.addDefaultResource(name);
    }
    RunJar.main(arguments);
  }
}
