package dev.spillway.bench;

import dev.spillway.rig.MapTaskRig;
import java.io.IOException;
import java.nio.file.Paths;
import org.apache.hadoop.mapred.MapOutputCollector;

/** One collector on one workload, in a JVM of its own. Prints one line for {@link Bench}. */
public final class Trial {
  static final String MEASURED = "measured ";
  static final String REFUSED = "refused ";

  private Trial() {}

  /**
   * Takes the workload, the collector's class, the input file, its digest and the bytes to prime.
   */
  public static void main(String[] arguments) throws Exception {
    Workload workload = Workloads.ALL.get(arguments[0]).get();
    String collectorClass = arguments[1];
    Input input = Input.load(Paths.get(arguments[2]));
    try (MapTaskRig rig = new MapTaskRig(workload.job())) {
      Stopwatch watch = new Stopwatch(rig.folder, Long.parseLong(arguments[4]));
      MapOutputCollector<Object, Object> collector;
      try {
        collector = rig.open(collectorClass);
      } catch (IOException refusal) {
        System.out.println(REFUSED + refusal);
        return;
      }
      workload.feed(input, collector);
      collector.flush();
      collector.close();

      String figures = watch.stop();
      if (collectorClass.equals(MapTaskRig.SPILLWAY) && rig.spillwayCounter("NATIVE_TASKS") != 1) {
        throw new IOException("Spillway fell back");
      }
      if (!(collector instanceof NoSortCollector)
          && Digest.ofOutput(rig) != Long.parseLong(arguments[3])) {
        throw new IOException("the output's records are not the input's");
      }
      System.out.println(MEASURED + figures + " " + rig.spillwayCounter("JAVA_ORDER_TASKS"));
    }
  }
}
