package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/** The {@code doctor} command. */
final class Doctor {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar doctor [GENERIC_OPTION...]",
          "",
          "Tells whether the native library loads on this node, sorts some records as a self-test,",
          "and shows how a job's tasks would run and what would make them faster. It submits",
          "nothing. It exits with 1 if the job would fall back or fail, if a class or a setting",
          "is misspelt, or if the site's files would break local jobs on this machine.",
          "",
          "  -conf FILE        The job's settings, such as its job.xml.",
          "  -D NAME=VALUE     One setting.",
          "  -libjars JARS     The jars with the job's classes, separated by commas.",
          "",
          "Hadoop's other generic options are accepted too.");

  private static final List<String> GENERIC_OPTIONS =
      Arrays.asList(
          "-conf", "-D", "-libjars", "-fs", "-jt", "-files", "-archives", "-tokenCacheFile");

  private Doctor() {}

  static boolean run(List<String> arguments) throws WrongArgument {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(HELP);
      return true;
    }
    check(arguments.iterator());
    JobConf job = new JobConf();
    try {
      new GenericOptionsParser(job, arguments.toArray(new String[0]));
      // Reads the files now, so that a malformed one is a wrong argument.
      job.size();
    } catch (IOException | RuntimeException unusable) {
      throw new WrongArgument("cannot use the options: " + unusable.getMessage());
    }
    Diagnosis diagnosis = new Diagnosis(job);
    SetupCheck setup = new SetupCheck(job);
    diagnosis.findings().forEach(Terminal::print);
    setup.risk().ifPresent(risk -> Terminal.print("Warning:    " + risk));
    List<String> problems = new ArrayList<>(setup.mistakes());
    diagnosis.problem().ifPresent(problems::add);
    problems.forEach(Terminal::print);
    if (problems.isEmpty()) {
      diagnosis.result().ifPresent(result -> Terminal.print("Result:     " + result));
    }
    return problems.isEmpty();
  }

  /** Hadoop's parser passes over these mistakes, and doctor would then examine another job. */
  private static void check(Iterator<String> arguments) throws WrongArgument {
    while (arguments.hasNext()) {
      String argument = arguments.next();
      boolean isJoined = argument.startsWith("-D") && argument.length() > 2;
      String option = isJoined ? "-D" : argument.replaceFirst("^--", "-");
      if (!GENERIC_OPTIONS.contains(option)) {
        throw new WrongArgument("doctor has no argument " + argument);
      }
      String value = isJoined ? argument.substring(2) : WrongArgument.valueOf(option, arguments);
      if (option.equals("-D") && !value.contains("=")) {
        throw new WrongArgument("-D takes NAME=VALUE, not " + value);
      }
      if (option.equals("-conf") && !new File(value.replaceFirst("^file:", "")).isFile()) {
        throw new WrongArgument("no local file " + value);
      }
    }
  }
}
