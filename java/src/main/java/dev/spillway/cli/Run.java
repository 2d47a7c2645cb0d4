package dev.spillway.cli;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.ListIterator;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.ShutdownHookManager;

/** The {@code run} command. */
final class Run {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar run [OPTION...] JOB.jar [MainClass] ARGUMENT...",
          "",
          "Runs your program once, as hadoop jar would, with Spillway on both sides of its jobs.",
          "A job that has its own collector or its own shuffle keeps both. The last lines on",
          "standard error tell what ran natively. With Tez on Hadoop's class path, it does the",
          "same for the sorted edges of the program's DAGs.",
          "",
          Program.OPTIONS_HELP,
          "",
          "Example: hadoop jar spillway.jar run examples.jar wordcount /books /counts");

  private Run() {}

  /** Returns when the program's main method does. */
  static void run(List<String> arguments)
      throws WrongArgument, IOException, ReflectiveOperationException {
    Program program = new Program();
    ListIterator<String> rest = arguments.listIterator();
    while (rest.hasNext() && arguments.get(rest.nextIndex()).startsWith("-")) {
      String option = rest.next();
      if (option.equals("--help") || option.equals("-h")) {
        System.out.println(HELP);
        return;
      } else if (!program.takeOption(option, rest)) {
        throw new WrongArgument("run has no option " + option + "; the job's own follow its jar");
      }
    }
    program.takeArguments("run", arguments.subList(rest.nextIndex(), arguments.size()));
    Submissions submissions = new Submissions(Sides.BOTH, Collections.emptyList(), record -> {});
    Launcher launcher = new Launcher(program, submissions);
    // Hadoop's hooks run in order, and this one needs the file systems and the unpacked jars.
    ShutdownHookManager.get()
        .addShutdownHook(() -> summarize(submissions), RunJar.SHUTDOWN_HOOK_PRIORITY + 1);
    launcher.callMain();
  }

  private static void summarize(Submissions submissions) {
    Figures figures = new Figures(submissions.lastLook(), Sides.BOTH);
    if (figures.sum(JobRecord.Field.ENDED) > 0) {
      Terminal.error(figures.summary());
    }
    figures.reasons().forEach(Terminal::error);
  }
}
