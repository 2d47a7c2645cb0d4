package dev.spillway.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Jars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.RunJar;

/** A gateway whose Hadoop lacks Spillway, with an empty {@code job.jar} and a file {@code in}. */
final class Commands {
  /** Tells a command that hangs from one that is slow. */
  static final int PATIENCE_SECONDS = 180;

  final ChildJvm jvm;
  Path spillway = Jars.spillway();

  private final Path output;

  Commands(Path folder) throws IOException {
    jvm = ChildJvm.shortLived(folder);
    jvm.classPath = Jars.classPathWithoutSpillway();
    output = folder.resolve("printed");
    Jars.write(folder.resolve("job.jar"), Collections.singletonMap("empty", ""));
    Files.write(folder.resolve("in"), Arrays.asList("to be or", "not to be"));
  }

  Process hadoopJar(List<String> arguments) throws IOException {
    return jvm.start(output, RunJar.class.getName(), arguments.toArray(new String[0]));
  }

  Process start(String... arguments) throws IOException {
    List<String> all = new ArrayList<>(Arrays.asList(arguments));
    all.add(0, spillway.toString());
    return hadoopJar(all);
  }

  /** Returns all that the command has printed. */
  String finish(Process command, int exitCode) throws IOException, InterruptedException {
    try {
      boolean hasEnded = command.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS);
      String printed = String.join("\n", Files.readAllLines(output));
      assertTrue(hasEnded, printed);
      assertEquals(exitCode, command.exitValue(), printed);
      return printed;
    } finally {
      command.destroyForcibly();
    }
  }

  String run(int exitCode, String... arguments) throws IOException, InterruptedException {
    return finish(start(arguments), exitCode);
  }
}
