package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.StringUtils;

/**
 * One of {@code compare}'s runs of the user's program. Each needs a JVM of its own, since a program
 * may exit, or keep state.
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
  private Process child;
  private boolean isStopped;
  private String shown = "";

  ChildRun(Program program, Sides sides) {
    this.program = program;
    this.sides = sides;
    arguments = program.arguments;
  }

  /** Shows its progress under {@code name}, and fails unless the program and its jobs succeed. */
  Figures runLogged(String name, File folder) throws IOException, InterruptedException {
    File log = new File(folder, name + ".log");
    // The hook stays, since none can be removed while the JVM is ending. It does nothing twice.
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    try {
      start(log);
      while (!child.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        showProgress(name);
      }
      return figures(name, log);
    } finally {
      stop();
    }
  }

  private synchronized void start(File log) throws IOException {
    requireNotStopped();
    exchange = Files.createTempDirectory("spillway-jobs-");
    String classPath = SpillwayJar.file() + File.pathSeparator + program.classPath;
    Files.write(exchange.resolve(ChildMain.CLASS_PATH), classPath.getBytes(UTF_8));
    try (OutputStream out = Files.newOutputStream(exchange.resolve(ChildMain.SETTINGS))) {
      program.settings.writeXml(out);
    }
    List<String> main = new ArrayList<>();
    Collections.addAll(
        main,
        ChildMain.class.getName(),
        exchange.toString(),
        sides.name(),
        StringUtils.join(",", spillSizes));
    main.addAll(arguments);
    child =
        JavaCommand.of(classPath, exchange, main)
            .redirectErrorStream(true)
            .redirectOutput(log)
            .start();
    child.getOutputStream().close();
  }

  private synchronized Figures figures(String name, File log) throws IOException {
    requireNotStopped();
    if (child.exitValue() != 0) {
      throw new IOException(
          "the job's run with " + name + " exited with " + child.exitValue() + "; see " + log);
    }
    List<JobRecord> jobs = JobRecord.readAll(exchange);
    for (JobRecord job : jobs) {
      if (job.get(JobRecord.Field.ENDED) == 0) {
        throw new IOException(
            job.get(JobRecord.Note.ID)
                + ": "
                + job.whyUncounted()
                + ", so compare has compared nothing; see "
                + log);
      } else if (job.get(JobRecord.Field.SUCCEEDED) == 0) {
        throw new IOException("a job did not succeed with " + name + "; see " + log);
      }
    }
    return new Figures(jobs, sides);
  }

  private void requireNotStopped() throws IOException {
    if (isStopped) {
      throw new IOException("stopped by a signal");
    }
  }

  /** Ends the child as SIGTERM does, waits for its shutdown hooks, and deletes the exchange. */
  private synchronized void stop() {
    isStopped = true;
    if (child != null && child.isAlive()) {
      try {
        Files.write(exchange.resolve(ChildMain.STOP), new byte[0]);
        child.destroy();
        child.waitFor();
        nameJobsLeftRunning();
      } catch (IOException | InterruptedException cannotWait) {
        child.destroy();
      }
    }
    if (exchange != null) {
      FileUtil.fullyDelete(exchange.toFile());
      exchange = null;
    }
  }

  private void nameJobsLeftRunning() throws IOException {
    for (JobRecord job : JobRecord.readAll(exchange)) {
      String id = job.get(JobRecord.Note.ID);
      if (job.mayRunOnCluster()) {
        String kill =
            job.isDag()
                ? id.replaceFirst("dag(.*)_\\d+", "yarn application -kill application$1")
                : "mapred job -kill " + id;
        Terminal.error(id + " may still be running; end it with: " + kill);
      }
    }
  }

  private synchronized void showProgress(String name) throws IOException {
    requireNotStopped();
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
