package dev.spillway.cli;

import org.apache.hadoop.conf.Configuration;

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

  /** Switches these sides on and the others off, in a job that has no plug-in of its own. */
  void applyTo(Configuration job) {
    PlugIns before = PlugIns.of(job);
    // A list that starts with Spillway keeps the collectors that the job falls back to.
    String ours =
        before.triesOurCollectorFirst()
            ? String.join(",", before.collectors)
            : PlugIns.OUR_COLLECTOR;
    job.set(PlugIns.COLLECTOR, hasMap ? ours : PlugIns.STOCK_COLLECTOR);
    job.set(PlugIns.SHUFFLE, hasReduce ? PlugIns.OUR_SHUFFLE : PlugIns.STOCK_SHUFFLE);
  }
}
