package dev.spillway.cli;

import dev.spillway.cli.survey.Survey;
import dev.spillway.rig.EmbeddedCluster;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;
import org.apache.hadoop.util.ToolRunner;

/** {@code scripts/demo}: {@code compare} on Hadoop's own examples, and then {@code survey}. */
public final class Demo {
  private static final long SMALL_ROWS = 2_000_000;
  private static final long GIGABYTE = 1L << 30;
  private static final int ROW_BYTES = 100;

  private final JobConf conf;
  private final FileSystem files;
  private final Program program = new Program();
  private final Comparison comparison;

  /** Null unless the jobs run for a table. */
  private final ClusterTable table;

  private Demo(EmbeddedCluster cluster, File reports, boolean hasTable) throws IOException {
    table = hasTable ? new ClusterTable(program, reports) : null;
    conf = cluster.clientConf();
    files = cluster.fileSystem();
    comparison = new Comparison(program);
    program.settings.set("fs.defaultFS", conf.get("fs.defaultFS"));
    comparison.reportParent = reports;
    program.classPath =
        SiteFiles.write(Files.createTempDirectory("conf"), conf)
            + File.pathSeparator
            + program.classPath;
  }

  /**
   * Takes the folder for the reports, the text, whether to work on a gigabyte, and whether to print
   * a table.
   */
  public static void main(String[] arguments) {
    boolean isWell = false;
    System.out.println("Starting an embedded cluster (HDFS and YARN)");
    try (EmbeddedCluster cluster = new EmbeddedCluster()) {
      Demo demo = new Demo(cluster, new File(arguments[0]), Boolean.parseBoolean(arguments[3]));
      boolean isLarge = Boolean.parseBoolean(arguments[2]);
      isWell = demo.wordCount(new File(arguments[1]), isLarge ? GIGABYTE : 1);
      isWell &= demo.teraSort(isLarge ? GIGABYTE / ROW_BYTES + 1 : SMALL_ROWS);
      if (demo.table != null) {
        System.out.print("\n" + demo.table);
      } else {
        isWell &= demo.survey();
      }
    } catch (Exception failure) {
      isWell = false;
      Terminal.error(failure.toString());
    }
    System.exit(isWell ? 0 : 1);
  }

  /**
   * Joins the text's files into one, since each would be a map task, up to at least {@code size}.
   */
  private boolean wordCount(File text, long size) throws IOException, InterruptedException {
    List<java.nio.file.Path> parts;
    try (Stream<java.nio.file.Path> tree =
        Files.walk(text.toPath(), FileVisitOption.FOLLOW_LINKS)) {
      parts =
          tree.filter(part -> Files.isRegularFile(part) && part.toFile().length() > 0)
              .sorted()
              .collect(Collectors.toList());
    }
    if (parts.isEmpty()) {
      throw new IOException("there is no text in " + text);
    }
    try (FSDataOutputStream out = files.create(new Path("/text"))) {
      while (out.getPos() < size) {
        for (java.nio.file.Path part : parts) {
          Files.copy(part, out);
          out.write('\n');
        }
      }
      System.out.printf("%nWordCount on %,d bytes of text%n", out.getPos());
    }
    return compare("wordcount", "/text");
  }

  private boolean teraSort(long rows) throws Exception {
    System.out.printf("%nTeraSort on %,d bytes%n  generating its input%n", rows * ROW_BYTES);
    if (ToolRunner.run(new JobConf(conf), new TeraGen(), new String[] {"" + rows, "/tera"}) != 0) {
      throw new IOException("TeraGen failed");
    }
    return compare("terasort", "/tera");
  }

  /** The history server moves each job's files from the first folder to the second in its time. */
  private boolean survey() throws IOException, WrongArgument {
    System.out.printf("%nSurveying the cluster's history%n");
    return Survey.run(
        Arrays.asList(
            "--html",
            new File(comparison.reportParent, "survey.html").toString(),
            files
                .makeQualified(
                    new Path(JobHistoryUtils.getConfiguredHistoryIntermediateDoneDirPrefix(conf)))
                .toString(),
            files
                .makeQualified(
                    new Path(JobHistoryUtils.getConfiguredHistoryServerDoneDirPrefix(conf)))
                .toString()));
  }

  private boolean compare(String example, String input) throws IOException, InterruptedException {
    program.arguments =
        Arrays.asList(
            Jars.of(ExampleDriver.class).toString(),
            example,
            "-Dmapreduce.job.reduces=2",
            input,
            Comparison.OUT);
    return table == null ? comparison.run() : table.add(example);
  }
}
