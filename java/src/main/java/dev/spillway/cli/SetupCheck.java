package dev.spillway.cli;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRConfig;

/** Finds the mistakes in how Spillway was switched on, which no task of Spillway's would see. */
final class SetupCheck {
  private static final String REMEDY = "set the default as step 4 of docs/rollout.md does";

  private final JobConf job;

  /** Whether a local job gets Spillway from the site's files, without having asked for it. */
  private final boolean siteGivesLocalJobsSpillway;

  SetupCheck(JobConf job) {
    this.job = job;
    // The options may hide this machine's files, or bring those of another.
    siteGivesLocalJobsSpillway = namesSpillwayInSite(new JobConf()) || namesSpillwayInSite(job);
  }

  private static boolean namesSpillwayInSite(Configuration conf) {
    PlugIns local = PlugIns.inThisJvm(conf);
    return local.collectors.contains(PlugIns.OUR_COLLECTOR) && isSites(conf, PlugIns.COLLECTOR)
        || local.shuffle.equals(PlugIns.OUR_SHUFFLE) && isSites(conf, PlugIns.SHUFFLE);
  }

  private static boolean isSites(Configuration conf, String name) {
    String[] sources = conf.getPropertySources(name);
    return sources != null
        && Arrays.stream(sources)
            .anyMatch(source -> source.matches("(.*/)?(core|hdfs|mapred|yarn)-site\\.xml"));
  }

  /** Under {@code hadoop jar}, doctor has Spillway's jar even where no other program does. */
  private static boolean hadoopHasSpillway() {
    String member = PlugIns.OUR_COLLECTOR.replace('.', '/') + ".class";
    return Configuration.class.getClassLoader().getResource(member) != null;
  }

  /** What does no harm on this machine, but would on another. */
  Optional<String> risk() {
    return siteGivesLocalJobsSpillway && hadoopHasSpillway()
        ? Optional.of(
            "the site's files name Spillway for local jobs too, which fail on any gateway that"
                + " lacks its jar; "
                + REMEDY)
        : Optional.empty();
  }

  /** One line for each. */
  Set<String> mistakes() {
    Set<String> mistakes = new LinkedHashSet<>();
    misspeltFramework().ifPresent(mistakes::add);
    for (PlugIns plugIns :
        Arrays.asList(
            PlugIns.inThisJvm(job), PlugIns.inContainers(job), PlugIns.inApplicationMaster(job))) {
      if (plugIns.collectors.isEmpty()) {
        mistakes.add("The job would fail: " + PlugIns.COLLECTOR + " is empty");
      }
      for (String collector : plugIns.collectors) {
        fault(PlugIns.COLLECTOR, collector, MapOutputCollector.class).ifPresent(mistakes::add);
      }
      fault(PlugIns.SHUFFLE, plugIns.shuffle, ShuffleConsumerPlugin.class).ifPresent(mistakes::add);
    }
    if (siteGivesLocalJobsSpillway && !hadoopHasSpillway()) {
      mistakes.add(
          "Local jobs would fail on this machine: the site's files name Spillway for them too,"
              + " and Hadoop's class path lacks its jar; "
              + REMEDY);
    }
    mistakes.addAll(UnknownSettings.in(job));
    return mistakes;
  }

  /** Hadoop does not trim this value, and its own message does not show it. */
  private Optional<String> misspeltFramework() {
    String name = job.get(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    return Stream.of(MRConfig.LOCAL_FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME)
        .filter(clean -> clean.equalsIgnoreCase(name.trim()) && !clean.equals(name))
        .findAny()
        .map(
            clean ->
                String.format(
                    "The job would fail: %s is \"%s\", but Hadoop accepts only \"%s\", in lower"
                        + " case and without spaces",
                    MRConfig.FRAMEWORK_NAME, name, clean));
  }

  private Optional<String> fault(String setting, String name, Class<?> kind) {
    String fault;
    try {
      Class<?> plugIn = job.getClassByName(name);
      if (kind.isAssignableFrom(plugIn) && !Modifier.isAbstract(plugIn.getModifiers())) {
        plugIn.getDeclaredConstructor();
        return Optional.empty();
      }
      fault = "is no implementation of " + kind.getSimpleName();
    } catch (ClassNotFoundException absent) {
      fault = "is not found (check its spelling, or give doctor its jar with -libjars)";
    } catch (NoSuchMethodException unusable) {
      fault = "has no constructor without arguments";
    } catch (LinkageError broken) {
      fault = "does not load: " + broken;
    }
    return Optional.of(
        "The job would fail: the class \"" + name + "\" in " + setting + " " + fault);
  }
}
