package dev.spillway.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** The kernel's figures for this process. Sizes are in KB. */
public final class ProcessStatus {
  private ProcessStatus() {}

  public static long get(String name) throws IOException {
    for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
      if (line.startsWith(name + ":")) {
        return Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    throw new IOException("/proc/self/status has no " + name);
  }
}
