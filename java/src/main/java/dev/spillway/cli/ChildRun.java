package dev.spillway.cli;

import dev.spillway.SpillwayCollector;
import java.io.File;
import java.io.IOException;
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
import org.apache.hadoop.util.RunJar;

/**
 * One run of the user's program, in a JVM whose job submissions pass through {@link Interceptor}.
 */
final class ChildRun {
  private static final long POLL_MILLIS = 250;
  private static final int PERCENT_PER_LINE = 20;

  private final String name;
  private final File log;
  private final Path exchange;
  private String shown = "";

  ChildRun(String name, File folder) {
    this.name = name;
    log = new File(folder, name + ".log");
    exchange = folder.toPath().resolve(name + "-jobs");
  }

  Figures run(Sides sides, String classPath, List<String> arguments)
      throws IOException, InterruptedException {
    Process child = start(sides, classPath, arguments);
    Thread reaper = new Thread(child::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(reaper);
    try {
      do {
        showProgress();
      } while (!child.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS));
      if (child.exitValue() != 0) {
        throw new IOException(
            "the job's run with " + name + " exited with " + child.exitValue() + "; see " + log);
      }
      List<JobRecord> jobs = JobRecord.readAll(exchange);
      if (jobs.stream().anyMatch(job -> job.get(JobRecord.Field.SUCCEEDED) == 0)) {
        throw new IOException("a job did not succeed with " + name + "; see " + log);
      }
      return new Figures(jobs, sides);
    } finally {
      child.destroyForcibly();
      Runtime.getRuntime().removeShutdownHook(reaper);
      FileUtil.fullyDelete(exchange.toFile());
    }
  }

  private Process start(Sides sides, String classPath, List<String> arguments) throws IOException {
    String jar = ClassUtil.findContainingJar(SpillwayCollector.class);
    Path services = Files.createDirectories(exchange.resolve("META-INF/services"));
    Files.write(
        services.resolve(ClientProtocolProvider.class.getName()),
        Collections.singleton(Interceptor.class.getName()));

    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // An agent's port or file is this JVM's.
    command.removeIf(option -> option.startsWith("-agent") || option.startsWith("-javaagent"));
    command.add("-D" + Interceptor.SIDES + "=" + sides);
    command.add("-D" + Interceptor.JAR + "=" + new File(jar).toURI());
    command.add("-D" + Interceptor.EXCHANGE + "=" + exchange);
    command.add(RunJar.class.getName());
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log);
    builder
        .environment()
        .put("CLASSPATH", String.join(File.pathSeparator, exchange.toString(), jar, classPath));
    Process child = builder.start();
    child.getOutputStream().close();
    return child;
  }

  private void showProgress() throws IOException {
    List<JobRecord> jobs = JobRecord.readAll(exchange);
    String line = "starting";
    if (!jobs.isEmpty()) {
      JobRecord last = jobs.get(jobs.size() - 1);
      line =
          String.format(
              "job %d, map %d%%, reduce %d%%",
              jobs.size(),
              last.get(JobRecord.Field.MAP_PERCENT) / PERCENT_PER_LINE * PERCENT_PER_LINE,
              last.get(JobRecord.Field.REDUCE_PERCENT) / PERCENT_PER_LINE * PERCENT_PER_LINE);
    }
    if (!line.equals(shown)) {
      Terminal.progress("  " + name + ": " + line);
      shown = line;
    }
  }
}
