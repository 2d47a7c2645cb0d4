package dev.spillway.cli;

import dev.spillway.SpillwayCollector;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.util.ClassUtil;

/**
 * One run of the user's program, in a JVM whose job submissions pass through {@link Interceptor}.
 */
final class ChildRun {
  private static final long POLL_MILLIS = 250;
  private static final int PERCENT_PER_LINE = 20;

  private final Program program;
  private final Sides sides;

  /** The program's, unless they are replaced before the run. */
  List<String> arguments;

  /** For each job in turn, the bytes at which stock is to spill. Empty if the job decides. */
  List<Long> spillSizes = Collections.emptyList();

  private Path exchange;
  private List<JobRecord> jobs;
  private String shown = "";

  ChildRun(Program program, Sides sides) {
    this.program = program;
    this.sides = sides;
    arguments = program.arguments;
  }

  Figures figures() {
    return new Figures(jobs, sides);
  }

  /** Returns the exit code. */
  int runInForeground() throws IOException, InterruptedException {
    return run(new ProcessBuilder().inheritIO(), null);
  }

  /** Shows its progress under {@code name}, and fails unless the program and its jobs succeed. */
  Figures runLogged(String name, File folder) throws IOException, InterruptedException {
    File log = new File(folder, name + ".log");
    int exitCode = run(new ProcessBuilder().redirectErrorStream(true).redirectOutput(log), name);
    if (exitCode != 0) {
      throw new IOException(
          "the job's run with " + name + " exited with " + exitCode + "; see " + log);
    }
    if (jobs.stream().anyMatch(job -> job.get(JobRecord.Field.SUCCEEDED) == 0)) {
      throw new IOException("a job did not succeed with " + name + "; see " + log);
    }
    return figures();
  }

  private int run(ProcessBuilder builder, String name) throws IOException, InterruptedException {
    exchange = Files.createTempDirectory("spillway-jobs-");
    try {
      Process child = start(builder);
      Thread reaper = new Thread(() -> end(child));
      Runtime.getRuntime().addShutdownHook(reaper);
      try {
        while (!child.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          if (name != null) {
            showProgress(name);
          }
        }
        jobs = JobRecord.readAll(exchange);
        return child.exitValue();
      } finally {
        child.destroyForcibly();
        Runtime.getRuntime().removeShutdownHook(reaper);
      }
    } finally {
      FileUtil.fullyDelete(exchange.toFile());
    }
  }

  private void end(Process child) {
    child.destroyForcibly();
    FileUtil.fullyDelete(exchange.toFile());
  }

  private Process start(ProcessBuilder builder) throws IOException {
    String jar = ClassUtil.findContainingJar(SpillwayCollector.class);
    Path services = Files.createDirectories(exchange.resolve("META-INF/services"));
    Files.write(
        services.resolve(ClientProtocolProvider.class.getName()),
        Collections.singleton(Interceptor.class.getName()));
    try (OutputStream out = Files.newOutputStream(exchange.resolve(Launcher.SETTINGS))) {
      program.settings.writeXml(out);
    }

    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // An agent's port or file is this JVM's.
    command.removeIf(option -> option.startsWith("-agent") || option.startsWith("-javaagent"));
    command.add("-D" + Interceptor.SIDES + "=" + sides);
    command.add("-D" + Interceptor.JAR + "=" + new File(jar).toURI());
    command.add("-D" + Interceptor.EXCHANGE + "=" + exchange);
    for (int job = 0; job < spillSizes.size(); job++) {
      command.add("-D" + Interceptor.SPILL_SIZE + job + "=" + spillSizes.get(job));
    }
    command.add(Launcher.class.getName());
    command.addAll(arguments);
    builder
        .environment()
        .put(
            "CLASSPATH",
            String.join(File.pathSeparator, exchange.toString(), jar, program.classPath));
    Process child = builder.command(command).start();
    child.getOutputStream().close();
    return child;
  }

  private void showProgress(String name) throws IOException {
    List<JobRecord> begun = JobRecord.readAll(exchange);
    String line = "starting";
    if (!begun.isEmpty()) {
      JobRecord last = begun.get(begun.size() - 1);
      line =
          String.format(
              "job %d, map %d%%, reduce %d%%",
              begun.size(),
              last.get(JobRecord.Field.MAP_PERCENT) / PERCENT_PER_LINE * PERCENT_PER_LINE,
              last.get(JobRecord.Field.REDUCE_PERCENT) / PERCENT_PER_LINE * PERCENT_PER_LINE);
    }
    if (!line.equals(shown)) {
      Terminal.progress("  " + name + ": " + line);
      shown = line;
    }
  }
}
