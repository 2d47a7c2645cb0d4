package dev.spillway;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.LateKeys;
import dev.spillway.rig.LayoutKey;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.ShuffleServer;
import dev.spillway.rig.SpillKey;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;

/** Jobs drawn from a seed. {@code scripts/soak} runs many more of them. */
class RandomJobsTest {
  private static long setting(String name, long usual) {
    return System.getenv(name) == null ? usual : Long.parseLong(System.getenv(name));
  }

  @Test
  void agreeWithTheModelAndWithStock() {
    long first = setting("SPILLWAY_SOAK_SEED", 0);
    for (long seed = first; seed < first + setting("SPILLWAY_SOAK_JOBS", 40); seed++) {
      try {
        check(new Random(new SplittableRandom(seed).nextLong()));
      } catch (Exception | AssertionError failure) {
        throw new AssertionError(
            "seed " + seed + " fails; repeat it with scripts/soak --seed " + seed + " --jvm 1",
            failure);
      }
    }
  }

  private static void check(Random random) throws Exception {
    int partitions = Awkward.pick(random, 1, 2, 7, 40);
    JobConf job = Outcome.job(Text.class, partitions);
    Function<Random, Object> keys = drawKeys(random, job);
    job.setMapOutputKeyClass(keys.apply(random).getClass());
    job.setInt(MRJobConfig.IO_SORT_MB, Awkward.pick(random, 1, 1, 2, 5));
    job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, Awkward.pick(random, 0.8f, 0.1f, 0.05f));
    if (random.nextInt(4) == 0) {
      // Only a large buffer takes whole batches on the intake thread.
      job.setInt(MRJobConfig.IO_SORT_MB, 32);
      job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.005f);
    }
    job.setInt(MRJobConfig.IO_SORT_FACTOR, Awkward.pick(random, 2, 10));
    job.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, random.nextInt(5));
    String codec =
        random.nextBoolean()
            ? ""
            : Awkward.pick(
                random,
                "Default",
                "Gzip",
                "Snappy",
                "Snappy",
                "Lz4",
                "Lz4",
                "ZStandard",
                CodecTest.Prefixed.class.getName());
    if (!codec.isEmpty()) {
      CodecTest.compressing(job, partitions == 1 && random.nextInt(8) == 0 ? "BZip2" : codec);
    }
    if (random.nextInt(4) == 0) {
      SpillKey.install(job, Awkward.pick(random, 128, 192, 256));
    }
    int combiner = random.nextInt(7);
    if (combiner == 0) {
      job.setCombinerClass(OldApiSum.class);
    } else if (combiner < 3) {
      job.set(
          MRJobConfig.COMBINE_CLASS_ATTR,
          (combiner == 1 ? OwnSum.class : IntSumReducer.class).getName());
    }
    int records = random.nextInt(Awkward.pick(random, 10, 4000, 12_000));
    Feed feed = Feed.of(records, partitions, keys);
    if (combiner >= 5) {
      job.setMapOutputValueClass(Text.class);
      feed = withSizedValues(records / 2, partitions, keys, Awkward.pick(random, 10, 300));
    }
    Agreement.withStock(job, feed);
    // Hadoop's Zstandard decoder needs libhadoop.
    if (!codec.equals("ZStandard")) {
      checkReduce(random, job, keys);
    }
  }

  private static void checkReduce(Random random, JobConf job, Function<Random, Object> keys)
      throws Exception {
    job.setMapOutputValueClass(IntWritable.class);
    // Under -Xcheck:jni, each of stock's writes to a native codec copies its whole buffer.
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    try (MapOutputs maps =
            new MapOutputs(job)
                .add(1 + random.nextInt(3), random.nextInt(1500), keys)
                .repeatUpTo(random.nextInt(20));
        ReduceTaskRig rig =
            new ReduceTaskRig(
                maps,
                MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES,
                Awkward.pick(random, "0", "400000", "100000000"))) {
      rig.job.setUseNewReducer(random.nextBoolean());
      rig.server = random.nextInt(4) == 0 ? new ShuffleServer(maps, 3) : null;
      Agreement.withStocksMerge(rig, maps);
    }
  }

  private static Function<Random, Object> drawKeys(Random random, JobConf job) {
    switch (random.nextInt(13)) {
      case 0:
        return Awkward::nameAndTime;
      case 1:
        job.setOutputKeyComparatorClass(NameAndTime.Raw.class);
        job.set("spillway.key.layout", Awkward.pick(random, "", NameAndTime.LAYOUT));
        return Awkward::nameAndTime;
      case 2:
        job.setOutputKeyComparatorClass(Comparators.IgnoringCase.class);
        return keys -> new Text(Awkward.string(keys));
      case 3:
        job.setKeyFieldComparatorOptions("-k2,2nr -k1,1");
        return keys -> new Text("k" + keys.nextInt(50) + "\t" + (keys.nextInt(900) - 450));
      case 5:
        LateKeys late = Awkward.pick(random, LateKeys.values());
        late.job(1);
        return late::draw;
      case 6:
        LayoutKey.use(LayoutKey.drawLayout(random, Awkward.pick(random, "text", "zigzag:desc")));
        return LayoutKey::new;
      case 7:
        job.setBoolean("spillway.key.infer", false);
        return Awkward::nameAndTime;
      case 4:
        return Awkward::word;
      default:
        return KnownOrdersTest.keyTypes().get(random.nextInt(KnownOrdersTest.keyTypes().size()));
    }
  }

  private static Feed withSizedValues(
      int records, int partitions, Function<Random, Object> keys, int usualSize) {
    return collector -> {
      Random random = new Random(records);
      for (int record = 0; record < records; record++) {
        // Any record may have any size, and above all the first and the last.
        boolean isAtAnEnd = record == 0 || record == records - 1;
        boolean isLarge = random.nextInt(isAtAnEnd ? 2 : 3000) == 0;
        byte[] value =
            new byte[random.nextInt(isLarge ? 1_500_000 >> random.nextInt(3) : usualSize)];
        Arrays.fill(value, (byte) record);
        collector.collect(keys.apply(random), new Text(value), random.nextInt(partitions));
      }
    };
  }
}
