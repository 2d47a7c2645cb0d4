package dev.spillway.rig;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;

/** What one task has taken in a JVM of its own, which believes that it is in a container. */
public final class ContainerTask {
  public final long residentMb;
  public final long addressSpaceMb;
  public final long writtenBytes;
  public final String log;

  private ContainerTask(String printed) {
    log = printed;
    residentMb = figure("resident");
    addressSpaceMb = figure("addresses");
    writtenBytes = figure("written");
  }

  /** {@code options} are the JVM's, with spaces between them. */
  public static ContainerTask run(Class<?> main, String options, String... arguments)
      throws Exception {
    ChildJvm jvm = new ChildJvm(Files.createTempDirectory("container"));
    jvm.options.addAll(Arrays.asList(options.trim().split(" +")));
    jvm.builder.environment().put("CONTAINER_ID", "container_1_0001_01_000002");
    // As YARN sets it.
    jvm.builder.environment().put("MALLOC_ARENA_MAX", "4");
    String printed = jvm.run(main.getName(), arguments);
    assertEquals(0, jvm.exitCode, printed);
    return new ContainerTask(printed);
  }

  /**
   * For the task's JVM: prints its figures, and the caller's {@code name=value} pairs after them.
   */
  @SuppressWarnings("deprecation")
  public static void report(String figures) throws IOException {
    System.out.printf(
        "measured resident=%d addresses=%d written=%d %s%n",
        ProcessStatus.get("VmHWM") >> 10,
        ProcessStatus.get("VmPeak") >> 10,
        FileSystem.getAllStatistics().stream().mapToLong(all -> all.getBytesWritten()).sum(),
        figures);
  }

  public long figure(String name) {
    assertContains(log, "measured ");
    return Long.parseLong(toString().split(" " + name + "=")[1].split("\\s")[0]);
  }

  @Override
  public String toString() {
    return log.substring(log.indexOf("measured ")).split("\n")[0];
  }
}
