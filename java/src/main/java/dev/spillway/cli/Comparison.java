package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Runs a job on stock and on Spillway, and reports. It writes only inside two folders of its own.
 */
final class Comparison {
  static final String OUT = "{out}";

  private final Configuration conf;
  File reportParent = new File("").getAbsoluteFile();
  Path outputParent = new Path(".");
  String classPath = System.getProperty("java.class.path");
  boolean keepsOutputs;
  Sides sides = Sides.BOTH;

  Comparison(Configuration conf) {
    this.conf = conf;
  }

  /** Takes the arguments of {@code hadoop jar}, and returns whether all is well. */
  boolean run(List<String> job) throws IOException, InterruptedException {
    File folder = Files.createTempDirectory(reportParent.toPath(), "spillway-compare-").toFile();
    FileSystem files = outputParent.getFileSystem(conf);
    Path outputs = files.makeQualified(new Path(outputParent, folder.getName() + "-outputs"));
    if (files.exists(outputs) || !files.mkdirs(outputs)) {
      throw new IOException("cannot make a fresh folder " + outputs);
    }
    Figures stock = run("stock", Sides.NONE, job, folder, outputs);
    Figures spillway = run("Spillway", sides, job, folder, outputs);
    Verdict verdict =
        new OutputDiff(conf, new Path(outputs, "stock"), new Path(outputs, "Spillway")).verdict();

    Report report = new Report(String.join(" ", job), verdict, stock, spillway);
    File page = new File(folder, "report.html");
    Files.write(page.toPath(), HtmlPage.of(report).getBytes(UTF_8));
    report.lines().forEach(Terminal::print);
    Terminal.print("The page and the logs are in " + folder);
    if (keepsOutputs || !verdict.agrees) {
      Terminal.print("The outputs are in " + outputs);
    } else {
      files.delete(outputs, true);
    }
    return verdict.agrees && spillway.doubts().isEmpty();
  }

  private Figures run(String name, Sides used, List<String> job, File folder, Path outputs)
      throws IOException, InterruptedException {
    // One level down, so that a name such as {out}-2 is compared too.
    Path output = new Path(new Path(outputs, name), "out");
    output.getFileSystem(conf).mkdirs(output.getParent());
    List<String> arguments = new ArrayList<>(job);
    arguments
        .subList(1, job.size())
        .replaceAll(argument -> argument.replace(OUT, output.toString()));
    return new ChildRun(name, folder).run(used, classPath, arguments);
  }
}
