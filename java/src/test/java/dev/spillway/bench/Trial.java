package dev.spillway.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ProcessStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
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
    OperatingSystemMXBean process =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    try (MapTaskRig rig = new MapTaskRig(workload.job())) {
      System.gc();
      primePageCache(rig.folder, Long.parseLong(arguments[4]));
      Files.write(Paths.get("/proc/self/clear_refs"), new byte[] {'5'});
      long residentKb = ProcessStatus.get("VmRSS");
      long cpu = process.getProcessCpuTime();
      long start = System.nanoTime();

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

      long wall = System.nanoTime() - start;
      cpu = process.getProcessCpuTime() - cpu;
      long peakKb = ProcessStatus.get("VmHWM") - residentKb;
      if (collectorClass.equals(MapTaskRig.SPILLWAY) && rig.spillwayCounter("NATIVE_TASKS") != 1) {
        throw new IOException("Spillway fell back");
      }
      if (!(collector instanceof NoSortCollector)
          && Digest.ofOutput(rig) != Long.parseLong(arguments[3])) {
        throw new IOException("the output's records are not the input's");
      }
      System.out.println(
          MEASURED
              + wall
              + " "
              + cpu
              + " "
              + peakKb
              + " "
              + rig.spillwayCounter("JAVA_ORDER_TASKS"));
    }
  }

  /**
   * A virtual machine may hand free memory back to its host within seconds, and then pays many
   * times the usual price for each first touch. A busy node's memory is in use; so is this, just
   * before.
   */
  private static void primePageCache(Path folder, long size) throws IOException {
    Path scratch = folder.resolve("scratch");
    byte[] block = new byte[1 << 20];
    try (OutputStream out = Files.newOutputStream(scratch)) {
      for (long written = 0; written < size; written += block.length) {
        out.write(block);
      }
    }
    Files.delete(scratch);
  }
}
