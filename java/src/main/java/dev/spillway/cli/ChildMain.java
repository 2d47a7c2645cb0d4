package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.util.StringUtils;

/** The child's end of a {@link ChildRun}. The two share a folder, the exchange. */
final class ChildMain {
  /** The parent's files in the exchange. */
  static final String SETTINGS = "settings.xml";

  static final String CLASS_PATH = "class-path";
  static final String STOP = "stop";

  private ChildMain() {}

  /** Takes the exchange, the sides, the spill sizes, and then the arguments of hadoop jar. */
  public static void main(String[] arguments) throws Throwable {
    Path exchange = Paths.get(arguments[0]);
    List<Long> spillSizes =
        StringUtils.getStringCollection(arguments[2]).stream()
            .map(Long::valueOf)
            .collect(Collectors.toList());
    // The program should find its jars here, and not the one jar that lists them.
    System.setProperty(
        "java.class.path", new String(Files.readAllBytes(exchange.resolve(CLASS_PATH)), UTF_8));
    Program program = new Program();
    program.settings.addResource(exchange.resolve(SETTINGS).toUri().toURL());
    program.arguments = Arrays.asList(arguments).subList(3, arguments.length);
    Submissions submissions =
        new Submissions(Sides.valueOf(arguments[1]), spillSizes, job -> tell(job, exchange));
    // Hadoop would cut a hook of its own short.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(submissions, exchange)));
    try {
      new Launcher(program, submissions).callMain();
    } catch (InvocationTargetException thrownByProgram) {
      throw thrownByProgram.getCause();
    }
  }

  private static void tell(JobRecord job, Path exchange) {
    try {
      job.write(exchange);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A job that the program has left on the cluster has yet to write what is to be compared. */
  private static void finish(Submissions submissions, Path exchange) {
    try {
      submissions.awaitClusterJobs(() -> Files.exists(exchange.resolve(STOP)));
      submissions.lastLook();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }
}
