package dev.spillway.bench;

import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.TaskLog;
import java.io.IOException;
import java.nio.file.Paths;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** One merge on one workload, in a JVM of its own. Prints one line for {@link Bench}. */
public final class ReduceTrial {
  /** Stands for stock with all of its shuffle's memory kept while the reducer runs. */
  static final String TUNED = "tuned";

  private ReduceTrial() {}

  /**
   * Takes the workload, the plug-in, the outputs' folder, the digest to check or "", and the bytes
   * to prime.
   */
  public static void main(String[] arguments) throws Exception {
    MapOutputs maps = ReduceWorkload.ALL.get(arguments[0]).outputsIn(Paths.get(arguments[2]));
    boolean isTuned = arguments[1].equals(TUNED);
    String plugin = isTuned ? ReduceTaskRig.STOCK : arguments[1];
    if (plugin.equals(NoMergeShuffle.class.getName()) && maps.job.getCompressMapOutput()) {
      System.out.println(Trial.REFUSED + "a codec");
      return;
    }
    try (ReduceTaskRig rig =
            new ReduceTaskRig(maps, MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, isTuned ? "1" : "0");
        TaskLog log = new TaskLog()) {
      // A task's JVM has its metrics system and its user, and has written its job's file, before it
      // shuffles.
      DefaultMetricsSystem.initialize("ReduceTask");
      UserGroupInformation.getCurrentUser();
      FileSystem.getLocal(rig.job)
          .create(new org.apache.hadoop.fs.Path(rig.folder + "/job.xml"))
          .close();
      ShuffleConsumerPlugin.Context<Object, Object> context = rig.newContext();
      Stopwatch watch = new Stopwatch(rig.folder, Long.parseLong(arguments[4]));
      RawKeyValueIterator records = rig.shuffle(plugin, context);
      if (arguments[3].isEmpty() || plugin.equals(NoMergeShuffle.class.getName())) {
        read(records);
      } else if (Digest.ofMerge(rig.job, records) != Long.parseLong(arguments[3])) {
        throw new IOException("the merge's records are not the input's");
      }
      String figures = watch.stop();
      rig.plugin.close();
      if (plugin.equals(ReduceTaskRig.SPILLWAY) && rig.spillwayCounter("NATIVE_REDUCES") != 1) {
        throw new IOException("Spillway fell back");
      }
      // A reducer has no counter for this.
      boolean ordersInJava =
          log.toString().matches("(?s).*(order: in Java|orders in Java|from here on).*");
      System.out.println(Trial.MEASURED + figures + " " + (ordersInJava ? 1 : 0));
    }
    // Stock leaves threads behind.
    System.exit(0);
  }

  /** Touches each key and value, so that none can be skipped. */
  private static void read(RawKeyValueIterator records) throws IOException {
    long sum = 0;
    while (records.next()) {
      DataInputBuffer key = records.getKey();
      DataInputBuffer value = records.getValue();
      sum += key.getData()[key.getPosition()] + value.getData()[value.getLength() - 1];
    }
    System.out.println("sum " + sum);
  }
}
