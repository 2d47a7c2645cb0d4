package dev.spillway.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.util.StringUtils;

/**
 * The collectors and the shuffle that a job's tasks will load. A client cannot just read the two
 * settings: they may hold a variable that only the options of a task's JVM define, as they do when
 * Spillway is the site's default.
 */
public final class PlugIns {
  static final String COLLECTOR = MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR;
  static final String SHUFFLE = MRConfig.SHUFFLE_CONSUMER_PLUGIN;
  static final String STOCK_COLLECTOR = MapTask.MapOutputBuffer.class.getName();
  static final String STOCK_SHUFFLE = Shuffle.class.getName();
  static final String OUR_COLLECTOR = "dev.spillway.SpillwayCollector";
  public static final String OUR_SHUFFLE = "dev.spillway.SpillwayShuffle";

  /** The variables of the site's default. Hadoop expands them, and no task reads them. */
  static final List<String> SITE_VARIABLES =
      Arrays.asList("spillway.site.collector", "spillway.site.shuffle");

  private static final Pattern PROPERTY =
      Pattern.compile("(?:^|\\s)['\"]?-D([^\\s=]+)=['\"]?([^\\s'\"]*)");

  /** In the order in which a map task tries them. */
  final List<String> collectors;

  public final String shuffle;

  private PlugIns(String collectors, String shuffle) {
    this.collectors = Arrays.asList(StringUtils.getTrimmedStrings(collectors));
    this.shuffle = shuffle.trim();
  }

  static boolean runsLocally(Configuration job) {
    return job.get(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME)
        .equals(MRConfig.LOCAL_FRAMEWORK_NAME);
  }

  /** Where the job's settings say that it runs. */
  static PlugIns of(Configuration job) {
    return runsLocally(job) ? inThisJvm(job) : inContainers(job);
  }

  /** Under the local runner. */
  static PlugIns inThisJvm(Configuration job) {
    return new PlugIns(job.get(COLLECTOR, STOCK_COLLECTOR), job.get(SHUFFLE, STOCK_SHUFFLE));
  }

  public static PlugIns inContainers(Configuration job) {
    return expanded(job, mapOptions(job), reduceOptions(job));
  }

  /** In an uber job. */
  public static PlugIns inApplicationMaster(Configuration job) {
    return expanded(job, masterOptions(job), masterOptions(job));
  }

  /** The system properties that the options of any of the job's JVMs define. */
  static Iterable<String> systemPropertiesOf(Configuration job) {
    return propertiesIn(String.join(" ", mapOptions(job), reduceOptions(job), masterOptions(job)))
        .keySet();
  }

  private static String mapOptions(Configuration job) {
    return taskOptions(job, MRJobConfig.MAPRED_MAP_ADMIN_JAVA_OPTS, MRJobConfig.MAP_JAVA_OPTS);
  }

  private static String reduceOptions(Configuration job) {
    return taskOptions(
        job, MRJobConfig.MAPRED_REDUCE_ADMIN_JAVA_OPTS, MRJobConfig.REDUCE_JAVA_OPTS);
  }

  private static String taskOptions(Configuration job, String sites, String jobs) {
    return job.get(sites, "") + " " + job.get(jobs, job.get("mapred.child.java.opts", ""));
  }

  private static String masterOptions(Configuration job) {
    return job.get(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, "")
        + " "
        + job.get(MRJobConfig.MR_AM_COMMAND_OPTS, "");
  }

  private static Map<String, String> propertiesIn(String javaOptions) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (Matcher option = PROPERTY.matcher(javaOptions); option.find(); ) {
      properties.put(option.group(1), option.group(2));
    }
    return properties;
  }

  private static PlugIns expanded(Configuration job, String mapOptions, String reduceOptions) {
    return new PlugIns(
        inJvmWith(mapOptions, job).get(COLLECTOR, STOCK_COLLECTOR),
        inJvmWith(reduceOptions, job).get(SHUFFLE, STOCK_SHUFFLE));
  }

  /** A copy of the job that expands variables as a JVM with these options would. */
  private static Configuration inJvmWith(String javaOptions, Configuration job) {
    Configuration copy = new Configuration(job);
    copy.setRestrictSystemProperties(true);
    Map<String, String> properties = propertiesIn(javaOptions);
    // A system property defines a variable, but does not override a setting.
    properties.keySet().removeAll(Arrays.asList(COLLECTOR, SHUFFLE));
    properties.forEach(copy::set);
    return copy;
  }

  public boolean triesOurCollectorFirst() {
    return collectors.indexOf(OUR_COLLECTOR) == 0;
  }

  boolean includeOurs() {
    return collectors.contains(OUR_COLLECTOR) || shuffle.equals(OUR_SHUFFLE);
  }

  /** Names each plug-in that is neither stock's nor Spillway's, or is "" if there is none. */
  public String own() {
    List<String> own = new ArrayList<>();
    for (String collector : collectors) {
      if (!Arrays.asList(STOCK_COLLECTOR, OUR_COLLECTOR, "").contains(collector)) {
        own.add("collector " + collector);
      }
    }
    if (!Arrays.asList(STOCK_SHUFFLE, OUR_SHUFFLE, "").contains(shuffle)) {
      own.add("shuffle " + shuffle);
    }
    return String.join(" and ", own);
  }

  @Override
  public String toString() {
    return String.join(",", collectors) + " and " + shuffle;
  }
}
