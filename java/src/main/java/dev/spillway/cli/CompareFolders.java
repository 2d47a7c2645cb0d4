package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The two folders of one comparison, which are named by date and job. */
final class CompareFolders {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("yyyy-MM-dd-HHmmss", Locale.ROOT);
  private static final String OUTPUTS = "-outputs";
  private static final int LONGEST_JOB_NAME = 60;

  /** It holds the page, the JSON and the logs. */
  final File report;

  final Path outputs;

  private final FileSystem files;
  private boolean isAccountedFor;

  CompareFolders(Program program, File reportParent, Path outputParent) throws IOException {
    files = outputParent.getFileSystem(program.configuration());
    String stem =
        "spillway-compare-" + DATE.format(LocalDateTime.now()) + "-" + jobName(program.arguments);
    String name = stem;
    for (int number = 2;
        new File(reportParent, name).exists()
            || files.exists(new Path(outputParent, name + OUTPUTS));
        number++) {
      name = stem + "-" + number;
    }
    report = new File(reportParent, name);
    outputs = files.makeQualified(new Path(outputParent, name + OUTPUTS));
    // The logs and the page show the job's records.
    Files.createDirectory(
        report.toPath(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try {
      make(outputs);
    } catch (IOException failure) {
      Files.delete(report.toPath());
      throw new IOException(
          failure.getMessage() + "; choose another place with --outputs-in", failure);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::tellWhatIsLeft));
  }

  /** The main class, or else the jar and a first argument such as {@code wordcount}. */
  private static String jobName(List<String> arguments) throws IOException {
    File jar = new File(arguments.get(0));
    String first = arguments.get(1);
    String name =
        Launcher.mainClassOf(jar) == null
            ? first.replaceFirst(".*[./$]", "")
            : jar.getName().replaceFirst("(-\\d.*)?\\.jar$", "")
                + (first.matches("[A-Za-z]\\w*") ? "-" + first : "");
    String plain = name.replaceAll("[^\\w-]+", "_");
    return plain.substring(0, Math.min(plain.length(), LONGEST_JOB_NAME));
  }

  private Path make(Path folder) throws IOException {
    if (!files.mkdirs(folder)) {
      throw new IOException("cannot make the folder " + folder);
    }
    return folder;
  }

  Path makeForRun(String name) throws IOException {
    return make(new Path(outputs, name));
  }

  /** Ends a comparison that has a report, which says where things are. */
  synchronized void finish(boolean keepsOutputs) throws IOException {
    if (!keepsOutputs) {
      files.delete(outputs, true);
    }
    isAccountedFor = true;
  }

  /** Ends a comparison that has failed or was stopped. It does nothing twice. */
  synchronized void tellWhatIsLeft() {
    if (!isAccountedFor) {
      Terminal.error("left behind: the logs, in " + report);
      Terminal.error("left behind: whatever the job wrote to {out}, in " + outputs);
    }
    isAccountedFor = true;
  }
}
