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
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Runs a job on stock and on Spillway, and reports. It writes only inside two folders of its own.
 */
final class Comparison {
  static final String OUT = "{out}";

  /** What stock's buffer takes for a record beside its bytes. */
  private static final int STOCKS_OVERHEAD = 16;

  /** A control run has each map spill about this often. */
  private static final int CONTROL_SPILLS = 4;

  private static final long LEAST_SPILL = 1 << 10;

  File reportParent = new File("").getAbsoluteFile();
  Path outputParent = new Path(".");
  boolean keepsOutputs;
  boolean hasControl;
  Sides sides = Sides.BOTH;

  private final Program program;
  private File folder;
  private FileSystem files;
  private Path outputs;

  Comparison(Program program) {
    this.program = program;
  }

  /** Returns whether all is well. */
  boolean run() throws IOException, InterruptedException {
    folder = Files.createTempDirectory(reportParent.toPath(), "spillway-compare-").toFile();
    files = outputParent.getFileSystem(program.configuration());
    outputs = files.makeQualified(new Path(outputParent, folder.getName() + "-outputs"));
    if (files.exists(outputs) || !files.mkdirs(outputs)) {
      throw new IOException("cannot make a fresh folder " + outputs);
    }
    Figures stock = run("stock", new ChildRun(program, Sides.NONE));
    if (stock.leavesSpillwayNothing()) {
      stock.ownPlugIns().forEach(Terminal::print);
      Terminal.print("So compare has compared nothing, and has run the program only once.");
      Terminal.print("The log is in " + folder);
      Terminal.print("The output is in " + outputs);
      return false;
    }
    stock.requireStock();
    Figures spillway = run("Spillway", new ChildRun(program, sides));
    Verdict verdict = compareWith("Spillway", stock);
    List<String> advice =
        verdict.showsDifference() ? control(stock, verdict) : Collections.emptyList();

    Report report =
        new Report(String.join(" ", program.arguments), verdict, advice, stock, spillway);
    File page = new File(folder, "report.html");
    Files.write(page.toPath(), HtmlPage.of(report).getBytes(UTF_8));
    report.lines().forEach(Terminal::print);
    Terminal.print("The page and the logs are in " + folder);
    if (keepsOutputs || !verdict.isHarmless()) {
      Terminal.print("The outputs are in " + outputs);
    } else {
      files.delete(outputs, true);
    }
    return verdict.hasSameRecords() && spillway.doubts().isEmpty();
  }

  private Figures run(String name, ChildRun child) throws IOException, InterruptedException {
    // One level down, so that a name such as {out}-2 is compared too.
    Path output = new Path(new Path(outputs, name), "out");
    files.mkdirs(output.getParent());
    child.arguments = new ArrayList<>(program.arguments);
    child
        .arguments
        .subList(1, child.arguments.size())
        .replaceAll(argument -> argument.replace(OUT, output.toString()));
    return child.runLogged(name, folder);
  }

  private Verdict compareWith(String other, Figures stock) throws IOException {
    try (JobClasses classes = new JobClasses(new File(program.arguments.get(0)), stock.jobs)) {
      Configuration conf = program.configuration();
      conf.setClassLoader(classes.loader);
      for (JobRecord job : stock.jobs) {
        if (!job.get(JobRecord.Note.SEPARATOR).isEmpty()) {
          conf.set(RecordFile.SEPARATOR, job.get(JobRecord.Note.SEPARATOR));
        }
      }
      OutputDiff diff = new OutputDiff(conf, new Path(outputs, "stock"), new Path(outputs, other));
      diff.keysHaveInnerOrder = stock.sum(Field.SORTS_WITHIN_GROUPS) > 0;
      return diff.verdict();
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
      control = compareWith("control", stock);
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
