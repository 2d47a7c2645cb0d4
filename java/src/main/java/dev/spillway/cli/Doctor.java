package dev.spillway.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/** The {@code doctor} command. */
final class Doctor {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar doctor [--cluster [--timeout SECONDS]]"
              + " [GENERIC_OPTION...]",
          "",
          "Tells whether the native library loads on this node, sorts some records as a self-test,",
          "and shows how a job's tasks would run and what would make them faster. It exits",
          "with 1 if the job would fall back or fail, if a class or a setting is misspelt, or if",
          "the site's files would break local jobs on this machine. With Tez on the class path, it",
          "checks Tez's release and settings too.",
          "",
          "  --cluster         Also runs one small job on YARN, which reports from each node. It",
          "                    exits with 1 unless every running node was reached and passed.",
          "                    If Tez's settings name Spillway, it runs one small DAG too.",
          "  --timeout SECONDS How long that job may take; by default, 300.",
          "  -conf FILE        The job's settings, such as its job.xml.",
          "  -D NAME=VALUE     One setting.",
          "  -libjars JARS     The jars with the job's classes, separated by commas.",
          "",
          "Hadoop's other generic options are accepted too.");

  private static final List<String> GENERIC_OPTIONS =
      Arrays.asList(
          "-conf", "-D", "-libjars", "-fs", "-jt", "-files", "-archives", "-tokenCacheFile");

  private static final int USUAL_TIMEOUT_SECONDS = 300;

  private final List<String> genericOptions = new ArrayList<>();
  private boolean checksCluster;

  /** 0 unless it was given. */
  private int timeoutSeconds;

  private Doctor() {}

  static boolean run(List<String> arguments)
      throws WrongArgument, IOException, InterruptedException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(HELP);
      return true;
    }
    Doctor doctor = new Doctor();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      doctor.take(rest.next(), rest);
    }
    if (doctor.timeoutSeconds > 0 && !doctor.checksCluster) {
      throw new WrongArgument("--timeout goes with --cluster");
    }
    return doctor.examine(doctor.withOptions(new JobConf()));
  }

  private void take(String argument, Iterator<String> rest) throws WrongArgument {
    if (argument.equals("--cluster")) {
      checksCluster = true;
    } else if (argument.equals("--timeout")) {
      String seconds = WrongArgument.valueOf(argument, rest).trim();
      if (!seconds.matches("[1-9]\\d{0,8}")) {
        throw new WrongArgument("--timeout takes a whole number of seconds, not " + seconds);
      }
      timeoutSeconds = Integer.parseInt(seconds);
    } else {
      takeGeneric(argument, rest);
    }
  }

  /** Hadoop's parser passes over these mistakes, and doctor would then examine another job. */
  private void takeGeneric(String argument, Iterator<String> rest) throws WrongArgument {
    boolean isJoined = argument.startsWith("-D") && argument.length() > 2;
    String option = isJoined ? "-D" : argument.replaceFirst("^--", "-");
    if (!GENERIC_OPTIONS.contains(option)) {
      throw new WrongArgument("doctor has no argument " + argument);
    }
    String value = isJoined ? argument.substring(2) : WrongArgument.valueOf(option, rest);
    if (option.equals("-D") && !value.contains("=")) {
      throw new WrongArgument("-D takes NAME=VALUE, not " + value);
    }
    if (option.equals("-conf")) {
      ConfigurationFile.check(Program.localFile(value.replaceFirst("^file:", "")));
    }
    Collections.addAll(genericOptions, option, value);
  }

  private JobConf withOptions(JobConf job) throws WrongArgument {
    try {
      new GenericOptionsParser(job, genericOptions.toArray(new String[0]));
      // Reads the files now, so that a malformed one is a wrong argument.
      job.size();
    } catch (IOException | RuntimeException unusable) {
      throw new WrongArgument("cannot use the options: " + unusable.getMessage());
    }
    return job;
  }

  private boolean examine(JobConf job) throws WrongArgument, IOException, InterruptedException {
    Diagnosis diagnosis = new Diagnosis(job);
    SetupCheck setup = new SetupCheck(job);
    diagnosis.findings().forEach(Terminal::print);
    setup.risk().ifPresent(risk -> Terminal.print(Diagnosis.line("Warning", risk)));
    List<String> problems = new ArrayList<>(setup.mistakes());
    diagnosis.problem().ifPresent(problems::add);
    problems.forEach(Terminal::print);
    // This machine may be a gateway, whose problems say little about the nodes.
    boolean isWell = (!checksCluster || examineCluster(job)) && problems.isEmpty();
    isWell &= !TezPlugIns.isTezPresent() || examineTez(problems);
    if (isWell) {
      diagnosis.result().ifPresent(result -> Terminal.print(Diagnosis.line("Result", result)));
    }
    return isWell;
  }

  private boolean examineTez(List<String> knownProblems)
      throws WrongArgument, IOException, InterruptedException {
    JobConf site = new JobConf();
    site.addResource(TezPlugIns.SITE_FILE);
    JobConf conf = withOptions(site);
    TezFindings tez = new TezFindings(conf, checksCluster);
    tez.problems.addAll(UnknownSettings.in(conf));
    tez.problems.removeAll(knownProblems);
    tez.lines.forEach(Terminal::print);
    tez.problems.forEach(Terminal::print);
    if (!checksCluster || !tez.isOnForCluster || !tez.problems.isEmpty()) {
      return tez.problems.isEmpty();
    }
    Optional<String> problem = ProbeDag.run(conf, timeout());
    Terminal.print(problem.orElse(Diagnosis.line("Tez's DAG", "ran natively on the cluster")));
    return !problem.isPresent();
  }

  private int timeout() {
    return timeoutSeconds > 0 ? timeoutSeconds : USUAL_TIMEOUT_SECONDS;
  }

  private boolean examineCluster(JobConf job) throws IOException, InterruptedException {
    ProbeJob probe = new ProbeJob(job);
    probe.run(timeout());
    ClusterFindings findings = new ClusterFindings(probe, PlugIns.inContainers(new JobConf()));
    findings.lines.forEach(Terminal::print);
    findings.problems.forEach(Terminal::print);
    return findings.problems.isEmpty();
  }
}
