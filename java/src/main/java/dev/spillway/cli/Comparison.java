package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.JobRecord.Field;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Runs a job on stock and on Spillway, and reports. It writes only inside two folders of its own.
 */
final class Comparison {
  static final String OUT = "{out}";

  /** The name that {@link #OUT} gets in each run's folder. */
  static final String OUT_FOLDER = "out";

  /** What stock's buffer takes for a record beside its bytes. */
  private static final int STOCKS_OVERHEAD = 16;

  /** A control run has each map spill about this often. */
  private static final int CONTROL_SPILLS = 4;

  private static final long LEAST_SPILL = 1 << 10;

  File reportParent = new File("").getAbsoluteFile();
  Path outputParent = new Path(".");
  boolean keepsOutputs;
  boolean hasControl;
  boolean printsJson;
  Sides sides = Sides.BOTH;
  final Criteria criteria = new Criteria();

  private final Program program;
  private CompareFolders folders;

  Comparison(Program program) {
    this.program = program;
  }

  /** Returns whether all is well. */
  boolean run() throws InterruptedException {
    folders = null;
    try {
      folders = new CompareFolders(program, reportParent, outputParent);
      return publish(compare());
    } catch (IOException | RuntimeException failure) {
      String cause = Terminal.describe(failure);
      Terminal.error(cause);
      if (folders != null) {
        folders.tellWhatIsLeft();
      }
      if (printsJson) {
        JsonReport.ofFailure(command(), cause, folders).print();
      }
      return false;
    }
  }

  private String command() {
    return String.join(" ", program.arguments);
  }

  private Report compare() throws IOException, InterruptedException {
    Figures stock = run("stock", new ChildRun(program, Sides.NONE));
    if (stock.leavesSpillwayNothing()) {
      throw new IOException(
          String.join("; ", stock.ownPlugIns())
              + ". So compare has compared nothing, and has run the program only once.");
    }
    stock.requireStock();
    Figures spillway = run("Spillway", new ChildRun(program, sides));
    OutputDiff diff = compareWith("Spillway", stock);
    Verdict verdict = diff.verdict();
    List<String> advice =
        verdict.showsDifference() ? control(stock, verdict) : Collections.emptyList();
    return new Report(command(), diff, advice, stock, spillway);
  }

  private boolean publish(Report report) throws IOException {
    boolean keeps = keepsOutputs || !report.verdict.isHarmless() || !report.leftOut.isEmpty();
    JsonReport json = JsonReport.of(report, criteria.tolerance, folders, keeps);
    Files.write(
        new File(folders.report, "report.html").toPath(), HtmlPage.of(report).getBytes(UTF_8));
    Files.write(new File(folders.report, "report.json").toPath(), json.bytes());
    folders.finish(keeps);
    if (printsJson) {
      json.print();
    } else {
      report.lines().forEach(Terminal::print);
      Terminal.print("The page and the logs are in " + folders.report);
      if (keeps) {
        Terminal.print("The outputs are in " + folders.outputs);
      }
    }
    return report.isWell();
  }

  private Figures run(String name, ChildRun child) throws IOException, InterruptedException {
    // One level down, so that a name such as {out}-2 is compared too.
    Path output = new Path(folders.makeForRun(name), OUT_FOLDER);
    child.arguments = new ArrayList<>(program.arguments);
    child
        .arguments
        .subList(1, child.arguments.size())
        .replaceAll(argument -> argument.replace(OUT, output.toString()));
    return child.runLogged(name, folders.report);
  }

  private OutputDiff compareWith(String other, Figures stock) throws IOException {
    try (JobClasses classes = new JobClasses(new File(program.arguments.get(0)), stock.jobs)) {
      Configuration conf = program.configuration();
      conf.setClassLoader(classes.loader);
      for (JobRecord job : stock.jobs) {
        if (!job.get(JobRecord.Note.SEPARATOR).isEmpty()) {
          conf.set(RecordFile.SEPARATOR, job.get(JobRecord.Note.SEPARATOR));
        }
      }
      criteria.keysHaveInnerOrder = stock.sum(Field.SORTS_WITHIN_GROUPS) > 0;
      return new OutputDiff(
          conf, criteria, new Path(folders.outputs, "stock"), new Path(folders.outputs, other));
    }
  }

  /**
   * Stock's order of equal keys changes with its spills, so a job that depends on it shows that.
   */
  private List<String> control(Figures stock, Verdict verdict) throws InterruptedException {
    if (!hasControl) {
      return Collections.singletonList(
          "The job itself may depend on the order of equal keys, which Hadoop does not promise. Add"
              + " --control to find out: it runs stock again, with another buffer size.");
    }
    ChildRun child = new ChildRun(program, Sides.NONE);
    child.spillSizes = new ArrayList<>();
    for (JobRecord job : stock.jobs) {
      long buffered =
          job.get(Field.MAP_OUTPUT_BYTES) + STOCKS_OVERHEAD * job.get(Field.MAP_OUTPUT_RECORDS);
      long size =
          Math.max(LEAST_SPILL, buffered / Math.max(1, job.get(Field.MAPS)) / CONTROL_SPILLS);
      // A cluster without a history server gives no counters.
      child.spillSizes.add(buffered == 0 ? Long.MAX_VALUE : size);
    }
    Verdict control;
    try {
      run("control", child);
      control = compareWith("control", stock).verdict();
    } catch (IOException failure) {
      return Collections.singletonList("The control run has failed: " + failure.getMessage());
    }
    if (!control.showsDifference() || control.hasSameRecords() && !verdict.hasSameRecords()) {
      return Arrays.asList(
          "Nothing shows that the job is the cause.",
          "Stock against the control run: " + control.headline());
    }
    return Arrays.asList(
        "The job itself depends on the order of equal keys, or on chance: stock's own output"
            + " changes with another buffer size.",
        "Stock against the control run: " + control.headline());
  }
}
