package dev.spillway.cli;

import dev.spillway.SpillwayCollector;
import dev.spillway.SpillwayShuffle;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/** The sides of a job that run on Spillway. */
enum Sides {
  NONE(false, false),
  MAP(true, false),
  REDUCE(false, true),
  BOTH(true, true);

  final boolean hasMap;
  final boolean hasReduce;

  Sides(boolean hasMap, boolean hasReduce) {
    this.hasMap = hasMap;
    this.hasReduce = hasReduce;
  }

  /** The value of {@code --only}. */
  static Sides one(String name) throws WrongArgument {
    for (Sides side : new Sides[] {MAP, REDUCE}) {
      if (side.name().equalsIgnoreCase(name.trim())) {
        return side;
      }
    }
    throw new WrongArgument("--only takes map or reduce, not " + name);
  }

  /** Switches these sides on and the others off. A shuffle plug-in of the job's own stays. */
  void applyTo(Configuration job) {
    Class<?> collector = hasMap ? SpillwayCollector.class : MapTask.MapOutputBuffer.class;
    job.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, collector.getName());
    if (ownShuffleOf(job).isEmpty()) {
      job.set(
          MRConfig.SHUFFLE_CONSUMER_PLUGIN,
          (hasReduce ? SpillwayShuffle.class : Shuffle.class).getName());
    }
  }

  /** The job's shuffle plug-in, or "" if that is stock's or Spillway's. */
  static String ownShuffleOf(Configuration job) {
    String plugin = job.getTrimmed(MRConfig.SHUFFLE_CONSUMER_PLUGIN, "");
    return plugin.equals(Shuffle.class.getName()) || plugin.equals(SpillwayShuffle.class.getName())
        ? ""
        : plugin;
  }

  /** A final setting of the site's that tasks will follow instead of these sides, or "". */
  String overriddenBy(Configuration site) {
    Configuration wanted = new Configuration(site);
    applyTo(wanted);
    for (String name :
        Arrays.asList(
            MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MRConfig.SHUFFLE_CONSUMER_PLUGIN)) {
      String value = site.getTrimmed(name, "");
      if (site.getFinalParameters().contains(name) && !value.equals(wanted.get(name))) {
        return name + "=" + value;
      }
    }
    return "";
  }
}
