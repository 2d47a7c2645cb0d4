package dev.spillway.rig;

import java.io.IOException;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.MapOutputCollector;

/** A mapper's calls of {@code collect}, the same each time. */
public interface Feed {
  void into(MapOutputCollector<Object, Object> collector) throws IOException, InterruptedException;

  /** Seeded keys, each with the record's number as its value, in a random partition. */
  static Feed of(int records, int partitions, Function<Random, Object> keys) {
    return collector -> {
      Random random = new Random(records);
      for (int record = 0; record < records; record++) {
        collector.collect(keys.apply(random), new IntWritable(record), random.nextInt(partitions));
      }
    };
  }

  static Feed ofKeys(Object... keys) {
    return collector -> {
      for (int record = 0; record < keys.length; record++) {
        collector.collect(keys[record], new IntWritable(record), 0);
      }
    };
  }

  default Feed then(Feed next) {
    return collector -> {
      into(collector);
      next.into(collector);
    };
  }
}
