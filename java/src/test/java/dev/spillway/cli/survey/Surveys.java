package dev.spillway.cli.survey;

import dev.spillway.cli.WrongArgument;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Jars;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.util.RunJar;

/** The two ways in which tests survey a folder: in this JVM, and as a user does. */
final class Surveys {
  private Surveys() {}

  static Findings of(Path folder, MadeJob... jobs) throws IOException, WrongArgument {
    for (MadeJob job : jobs) {
      job.writeTo(folder);
    }
    return Survey.read(Collections.singletonList(folder.toString()));
  }

  /** Returns what the command printed to both streams. */
  static String command(ChildJvm jvm, String... arguments)
      throws IOException, InterruptedException {
    List<String> all = new ArrayList<>(Arrays.asList(Jars.spillway().toString(), "survey"));
    Collections.addAll(all, arguments);
    jvm.classPath = Jars.classPathWithoutSpillway();
    return jvm.run(RunJar.class.getName(), all.toArray(new String[0]));
  }
}
