package dev.spillway.rig;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.Shell;

/** A fresh JVM on this one's class path, with temporary folders of its own. */
public final class ChildJvm {
  private static final int TIMEOUT_MINUTES = 30;

  public final Path folder;
  public final List<String> launcher = new ArrayList<>();
  public final List<String> options = new ArrayList<>();
  public final ProcessBuilder builder = new ProcessBuilder();
  public String javaHome = System.getProperty("java.home");
  public String classPath = System.getProperty("java.class.path");
  public int exitCode;

  public ChildJvm(Path folder) {
    this.folder = folder;
    options.add("-Djava.io.tmpdir=" + folder);
    for (String name : Arrays.asList("hadoop.tmp.dir", "test.build.data", "test.build.dir")) {
      options.add("-D" + name + "=" + folder.resolve(name));
    }
  }

  public void prependToClassPath(Object entry) {
    classPath = entry + File.pathSeparator + classPath;
  }

  /** Preloads {@code tests/faults/preload.c}, with one of its environment variables set. */
  public void preloadFaults(String variable, Object value) throws IOException {
    String library = folder.resolve("libfaults.so").toString();
    String source = System.getProperty("spillway.test.root") + "/tests/faults/preload.c";
    Shell.execCommand("cc", "-shared", "-fPIC", source, "-o", library, "-ldl");
    builder.environment().put("LD_PRELOAD", library);
    builder.environment().put(variable, value.toString());
  }

  /** Trades peak speed for a quick start. */
  public static ChildJvm shortLived(Path folder) {
    ChildJvm jvm = new ChildJvm(folder);
    jvm.options.add("-XX:TieredStopAtLevel=1");
    jvm.options.add("-XX:+UseSerialGC");
    return jvm;
  }

  public Process start(Path output, String mainClass, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(javaHome + "/bin/java");
    command.addAll(options);
    command.add(mainClass);
    command.addAll(Arrays.asList(arguments));
    builder.environment().put("CLASSPATH", classPath);
    builder.command(command).directory(folder.toFile());
    return builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Runs to the end, sets {@link #exitCode}, and returns all that it printed. */
  public String run(String mainClass, String... arguments)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("child", ".txt");
    Process process = start(output, mainClass, arguments);
    try {
      if (!process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES)) {
        throw new IOException(mainClass + " has not ended; its output is in " + output);
      }
    } finally {
      process.destroyForcibly();
    }
    exitCode = process.exitValue();
    String printed = new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
    Files.delete(output);
    return printed;
  }
}
