package dev.spillway.cli.survey;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.Terminal;
import dev.spillway.cli.WrongArgument;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/** The {@code survey} command. */
@InterfaceAudience.Private
public final class Survey {
  private Survey() {}

  /** Returns whether the paths held a job that could be surveyed. */
  public static boolean run(List<String> arguments) throws WrongArgument, IOException {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.println(Options.HELP);
      return true;
    }
    Options options = new Options(arguments);
    prepareHadoop();
    Findings findings = read(options.paths);
    if (options.printsJson) {
      JsonReport.write(findings, System.out);
    } else {
      new TableReport().write(findings, options.top);
    }
    if (options.page != null) {
      try (Writer out = Files.newBufferedWriter(options.page.toPath(), UTF_8)) {
        new PageReport(out).write(findings, options.top);
      }
      Terminal.progress("The page is " + options.page);
    }
    if (findings.groups.isEmpty()) {
      Terminal.error("no history is of a job that succeeded");
    }
    return !findings.groups.isEmpty();
  }

  private static void prepareHadoop() {
    // The parser would refuse a job that has more counters than this machine's settings allow.
    Configuration unlimited = new Configuration(false);
    unlimited.setInt(MRJobConfig.COUNTERS_MAX_KEY, Integer.MAX_VALUE);
    unlimited.setInt(MRJobConfig.COUNTER_GROUPS_MAX_KEY, Integer.MAX_VALUE);
    Limits.init(unlimited);
    // The report names each damaged configuration, for which Hadoop would log a stack trace.
    Logger.getLogger(Configuration.class).setLevel(Level.OFF);
    // For every task, Hadoop would log the raw name of each counter that its release does not know.
    Logger.getLogger(Limits.class.getPackage().getName()).setLevel(Level.OFF);
  }

  static Findings read(List<String> paths) throws WrongArgument, IOException {
    Problems problems = new Problems();
    HistoryFiles files = new HistoryFiles(new Configuration(), problems);
    List<String> histories = files.find(paths);
    if (histories.isEmpty() && problems.byKind().isEmpty()) {
      throw new IOException("no .jhist file in " + String.join(", ", paths));
    }
    Progress progress = new Progress(histories.size());
    List<History> all =
        histories.parallelStream()
            .map(file -> progress.count(HistoryReader.read(files, file)))
            .collect(Collectors.toList());
    progress.finish();
    return new Findings(all, problems);
  }
}
