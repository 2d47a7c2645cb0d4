package dev.spillway.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.spillway.rig.ProcessStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Measures a trial's time and memory, from when it is made. */
final class Stopwatch {
  private final OperatingSystemMXBean process =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private final long residentKb;
  private final long cpu;
  private final long start;

  Stopwatch(Path folder, long bytesToPrime) throws IOException {
    System.gc();
    primePageCache(folder, bytesToPrime);
    Files.write(Paths.get("/proc/self/clear_refs"), new byte[] {'5'});
    residentKb = ProcessStatus.get("VmRSS");
    cpu = process.getProcessCpuTime();
    start = System.nanoTime();
  }

  /** Returns the wall and CPU time in nanoseconds, and the growth of the resident memory in KB. */
  String stop() throws IOException {
    long wall = System.nanoTime() - start;
    return wall
        + " "
        + (process.getProcessCpuTime() - cpu)
        + " "
        + (ProcessStatus.get("VmHWM") - residentKb);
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
