package dev.spillway.cli;

import java.io.IOException;
import java.util.List;
import java.util.ListIterator;

/** The {@code run} command. */
final class Run {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar run [OPTION...] JOB.jar [MainClass] ARGUMENT...",
          "",
          "Runs your program once, as hadoop jar would, with Spillway on both sides of its jobs.",
          "Its input, output and exit code pass through. The last lines on standard error tell",
          "what ran natively.",
          "",
          Program.OPTIONS_HELP,
          "",
          "Example: hadoop jar spillway.jar run examples.jar wordcount /books /counts");

  private Run() {}

  /** Returns the program's exit code. */
  static int run(List<String> arguments) throws WrongArgument, IOException, InterruptedException {
    Program program = new Program();
    ListIterator<String> rest = arguments.listIterator();
    while (rest.hasNext() && arguments.get(rest.nextIndex()).startsWith("-")) {
      String option = rest.next();
      if (option.equals("--help") || option.equals("-h")) {
        System.out.println(HELP);
        return 0;
      } else if (!program.takeOption(option, rest)) {
        throw new WrongArgument("run has no option " + option + "; the job's own follow its jar");
      }
    }
    program.takeArguments("run", arguments.subList(rest.nextIndex(), arguments.size()));
    ChildRun child = new ChildRun(program, Sides.BOTH);
    int exitCode = child.runInForeground();
    Figures figures = child.figures();
    if (!figures.jobs.isEmpty()) {
      Terminal.error(figures.summary());
    }
    figures.reasons().forEach(Terminal::error);
    return exitCode;
  }
}
