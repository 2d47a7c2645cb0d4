package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Jars;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.RunJar;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands, run as {@code hadoop jar} runs them. */
class CommandsTest {
  @TempDir Path folder;
  private ChildJvm jvm;

  @BeforeEach
  void prepare() throws IOException {
    jvm = ChildJvm.shortLived(folder);
    jvm.classPath = Jars.classPathWithoutSpillway();
    Files.write(folder.resolve("in <b>.txt"), Arrays.asList("to be or", "not to be"));
  }

  private String spillway(int exitCode, String... arguments) throws Exception {
    List<String> all = new ArrayList<>(Arrays.asList(arguments));
    all.add(0, Jars.spillway().toString());
    String printed = jvm.run(RunJar.class.getName(), all.toArray(new String[0]));
    assertEquals(exitCode, jvm.exitCode, printed);
    return printed;
  }

  @Test
  void doctorExplainsAJob() throws Exception {
    JobConf job =
        Outcome.job(
            NameAndTime.class, 2, MRConfig.FRAMEWORK_NAME, "yarn", MRJobConfig.IO_SORT_MB, "400");
    job.setCombinerClass(OldApiSum.class);
    SiteFiles.write(folder.resolve("job"), job);
    assertContains(
        spillway(
            0,
            "doctor",
            "-conf",
            "job/mapred-site.xml",
            "-D",
            "mapreduce.map.output.compress=true"),
        "Library:    loads",
        "Self-test:  sorted",
        "Order:      inferred",
        "OldApiSum",
        "DefaultCodec",
        "a container of 1024 MB",
        "switch Spillway on",
        "Reducers:   order: inferred",
        "plugin.class=dev.spillway.SpillwayShuffle",
        "can run natively");
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.task.io.sort.mb=1500, would fall back",
    "spillway.key.layout=txet, would fail: Invalid \"spillway.key.layout\"",
    "mapreduce.map.output.key.class=no.Such, -libjars"
  })
  void doctorFailsWithTheJob(String setting, String finding) throws Exception {
    assertContains(
        spillway(
            1,
            "doctor",
            "-Dmapreduce.framework.name=yarn",
            "-Dmapreduce.map.memory.mb=1024",
            "-Dmapreduce.map.java.opts=-Xmx1000m",
            "-D",
            setting),
        finding);
  }

  @ParameterizedTest
  @CsvSource({
    "heal, no command heal",
    "doctor -conf absent.xml, no local file absent.xml",
    "doctor -D, -D needs a value",
    "compare --only both JAR {out}, map or reduce",
    "compare absent.jar {out}, no local file absent.jar",
    "compare JAR wordcount in out, {out}"
  })
  void aWrongArgumentGivesOneLine(String line, String cause) throws Exception {
    String printed =
        spillway(2, line.replace("JAR", Jars.of(ExampleDriver.class).toString()).split(" "));
    assertContains(printed, cause);
    assertEquals(1, printed.split("\n").length, printed);
  }

  @Test
  void bothHaveHelp() throws Exception {
    assertContains(spillway(0, "doctor", "--help"), "-libjars");
    assertContains(spillway(0, "compare", "--help"), "twice");
  }

  private String page() throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return new String(
          Files.readAllBytes(tree.filter(path -> path.endsWith("report.html")).findAny().get()),
          UTF_8);
    }
  }

  /** Hadoop's grep is two jobs, of which the second reads a SequenceFile. */
  @Test
  void compareSumsOverEveryJob() throws Exception {
    String printed =
        spillway(
            0,
            "compare",
            Jars.of(ExampleDriver.class).toString(),
            "grep",
            "in <b>.txt",
            "{out}",
            "to");
    assertContains(
        printed,
        "The outputs agree",
        "2 of 2 map tasks ran natively",
        "2 of 2 reduce tasks ran natively",
        "Map time",
        "Reduce time",
        "CPU time",
        "Spilled records",
        "Job time");
    assertContains(page(), "The outputs agree", "in &lt;b>.txt", "<svg");
    assertFalse(page().contains("<b>") || page().contains("http"));
    assertEquals(0, folder.toFile().list((parent, name) -> name.endsWith("-outputs")).length);
  }

  @Test
  void compareTriesOneSideAlone() throws Exception {
    String printed =
        spillway(
            0,
            "compare",
            "--only",
            " Reduce",
            Jars.of(ExampleDriver.class).toString(),
            "wordcount",
            "in <b>.txt",
            "{out}");
    assertContains(
        printed,
        "The outputs agree",
        "0 of 1 map tasks ran natively",
        "1 of 1 reduce tasks ran natively");
  }

  /** Uses no {@code ToolRunner}, and writes a record that names its collector. */
  public static final class Plain extends Mapper<Object, Text, Text, Text> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(
          line,
          new Text(context.getConfiguration().get(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR)));
    }

    public static void main(String[] arguments) throws Exception {
      Job job = Job.getInstance();
      job.setMapperClass(Plain.class);
      job.setOutputKeyClass(Text.class);
      job.setNumReduceTasks(Integer.parseInt(arguments[0]));
      FileInputFormat.setInputPaths(job, "in <b>.txt");
      FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(arguments[1]));
      job.submit();
    }
  }

  private String comparePlain(int reducers) throws Exception {
    Jars.write(folder.resolve("job.jar"), Collections.singletonMap("empty", ""));
    return spillway(1, "compare", "job.jar", Plain.class.getName(), "" + reducers, "{out}");
  }

  @Test
  void compareShowsTheFirstDifferenceAndKeepsTheOutputs() throws Exception {
    assertContains(
        comparePlain(1),
        "The outputs differ",
        "record 1 of",
        "not to be\\tdev.spillway",
        "1 of 1 map tasks ran natively");
    assertEquals(1, folder.toFile().list((parent, name) -> name.endsWith("-outputs")).length);
  }

  @Test
  void compareSaysWhenSpillwayDidNotRun() throws Exception {
    assertContains(comparePlain(0), "Spillway did not run: a map-only job");
    JobRecord fellBack = new JobRecord();
    fellBack.set(JobRecord.Field.FALLBACK_TASKS, 1);
    assertContains(
        new Figures(Collections.singletonList(fellBack), Sides.BOTH).doubts().get(0), "fell back");
  }
}
