package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Comparators;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Jars;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.SiteFiles;
import dev.spillway.rig.TaskLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.RunJar;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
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
        "400 MB (mapreduce.task.io.sort.mb), borrowed from the heap",
        "switch Spillway on",
        "Reducers:   order: inferred",
        "plugin.class=dev.spillway.SpillwayShuffle",
        "can run natively");
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.task.io.sort.mb=5000, would fail: Invalid \"mapreduce.task.io.sort.mb\"",
    "spillway.key.layout=txet, would fail: Invalid \"spillway.key.layout\"",
    "mapreduce.map.output.key.class=no.Such, class not found: no.Such (give doctor the job's jars"
        + " with -libjars)"
  })
  void doctorFailsWithTheJob(String setting, String finding) throws Exception {
    assertContains(
        spillway(1, "doctor", "-Dmapreduce.framework.name=yarn", "-D", setting), finding);
  }

  @Test
  void doctorsClusterJobNeedsYarn() throws Exception {
    assertContains(spillway(1, "doctor", "--cluster"), "needs mapreduce.framework.name=yarn");
  }

  @Test
  void doctorSaysWhenTasksWouldFallBack() throws Exception {
    jvm.preloadFaults("FAULTS_NOEXEC", folder);
    assertContains(spillway(1, "doctor"), "would fall back", "does not load from any directory");
  }

  @ParameterizedTest
  @CsvSource({
    "heal, no command heal",
    "doctor -conf absent.xml, no local file absent.xml",
    "doctor --cluster --timeout 1m, a whole number of seconds",
    "doctor -D, -D needs a value",
    "compare --only both JAR {out}, map or reduce",
    "run -D name JAR, -D takes NAME=VALUE",
    "compare --tolerance 5% JAR {out}, from 0 to below 1",
    "compare --exclude [a JAR {out}, --exclude cannot use [a",
    "compare absent.jar {out}, no local file absent.jar",
    "compare JAR wordcount in out, {out}"
  })
  void aWrongArgumentGivesOneLine(String line, String cause) throws Exception {
    String printed =
        spillway(2, line.replace("JAR", Jars.of(ExampleDriver.class).toString()).split(" "));
    assertContains(printed, cause);
    assertEquals(1, printed.split("\n").length, printed);
  }

  @ParameterizedTest
  @CsvSource({
    "doctor, a=b, it is not XML at line 1",
    "doctor, <project/>, it starts with <project>",
    "run, <configuration><property>, it is not XML at line 2"
  })
  void aFileThatIsNoConfigurationGivesOneLine(String command, String text, String cause)
      throws Exception {
    Files.write(folder.resolve("job.xml"), Collections.singleton(text));
    String printed = spillway(2, command, "-conf", "job.xml");
    assertContains(printed, "job.xml is not a Hadoop configuration", cause);
    assertEquals(1, printed.split("\n").length, printed);
  }

  @Test
  void theCommandAndEachTasksLogNameTheRelease() throws Exception {
    String version = spillway(0, "--version").trim();
    assertTrue(
        version.matches("Spillway [\\d.]+ \\(commit ([0-9a-f]{7,}(, modified)?|unknown)\\)"),
        version);
    JobConf job = Outcome.job(Text.class, 1);
    Function<Random, Object> keys = random -> new Text("" + random.nextInt());
    try (MapOutputs maps = new MapOutputs(job).add(1, 10, keys);
        ReduceTaskRig reducer = new ReduceTaskRig(maps)) {
      try (TaskLog log = new TaskLog()) {
        Outcome.ofSpillway(job, Feed.of(10, 1, keys));
        assertContains(log.toString(), version + ": order");
      }
      try (TaskLog log = new TaskLog()) {
        Agreement.withStocksMerge(reducer, maps);
        assertContains(log.toString(), version + ": order");
      }
    }
  }

  @Test
  void eachHasHelp() throws Exception {
    assertContains(spillway(0, "run", "--help"), "-conf");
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
        "Vcore-seconds",
        "MB-seconds",
        "-hadoop-mapreduce-examples-grep\n",
        "Spilled records",
        "Shuffle bytes",
        "too short for its ratios",
        "job_local",
        "_0002",
        "Job time");
    assertContains(page(), "The outputs agree", "in &lt;b&gt;.txt", "<svg");
    assertFalse(page().contains("<b>") || page().contains("http"));
    assertEquals(0, folder.toFile().list((parent, name) -> name.endsWith("-outputs")).length);
  }

  @Test
  @Tag("slow")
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
        "2 in stock's, 2 in the other",
        "Add --control",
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

  @Test
  void doctorMentionsALayoutOnlyWhereItApplies() throws Exception {
    List<String> job =
        Arrays.asList(
            "doctor",
            "-Dmapreduce.framework.name=yarn",
            "-Dspillway.key.layout=text",
            "-Dmapreduce.map.output.key.class=" + NameAndTime.class.getName());
    String printed = spillway(0, job.toArray(new String[0]));
    assertContains(printed, "Layout:     untested");
    job.set(
        2,
        "-Dmapreduce.job.output.key.comparator.class=org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTupleSortComparator");
    printed = spillway(0, job.toArray(new String[0]));
    assertContains(printed, "Memory:     100 MB", "Order:      native");
    assertFalse(printed.contains("spillway.key"), printed);
  }

  /** Uses no {@code ToolRunner}, and keeps whichever of a key's values comes first. */
  public static final class FirstValue extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, values.iterator().next());
    }

    public static void main(String[] arguments) throws Exception {
      Job job = Job.getInstance();
      job.setInputFormatClass(KeyValueTextInputFormat.class);
      job.setReducerClass(FirstValue.class);
      job.setOutputKeyClass(Text.class);
      FileInputFormat.setInputPaths(job, "pairs");
      FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(arguments[0]));
      job.waitForCompletion(false);
      System.out.println("greeting " + job.getConfiguration().get("greeting"));
      System.exit(job.getConfiguration().getInt("exit.code", 0));
    }
  }

  private String withFirstValue(int exitCode, String... before) throws Exception {
    Jars.write(folder.resolve("job.jar"), Collections.singletonMap("empty", ""));
    Files.write(
        folder.resolve("pairs"),
        IntStream.range(0, 5000)
            .mapToObj(line -> line % 100 + "\t" + line)
            .collect(Collectors.toList()));
    List<String> all = new ArrayList<>(Arrays.asList(before));
    all.addAll(
        Arrays.asList(
            "-Dmapreduce.client.completion.pollinterval=50",
            "job.jar",
            FirstValue.class.getName(),
            before[0].equals("run") ? "out" : "{out}"));
    return spillway(exitCode, all.toArray(new String[0]));
  }

  @Test
  void runPassesOutputAndExitCodeThrough() throws Exception {
    JobConf settings = new JobConf(false);
    settings.setInt("exit.code", 7);
    settings.set("greeting", "overridden");
    SiteFiles.write(folder.resolve("conf"), settings);
    assertContains(
        withFirstValue(7, "run", "-D", "greeting=a <b> & $c", "-conf", "conf/core-site.xml"),
        "greeting a <b> & $c",
        "spillway: 1 of 1 map tasks ran natively",
        "1 of 1 reduce tasks ran natively");
    assertEquals(100, Files.readAllLines(folder.resolve("out/part-r-00000")).size());
  }

  @Test
  @Tag("slow")
  void runSaysWhyAnOrderWasJavas() throws Exception {
    assertContains(
        withFirstValue(
            0,
            "run",
            "-D" + MRJobConfig.KEY_COMPARATOR + "=" + Comparators.IgnoringCase.class.getName()),
        "the order was Java in 1 of 1 maps",
        "too few to infer");
  }

  @Test
  @Tag("slow")
  void aControlRunShowsThatTheJobDependsOnTheOrderOfEqualKeys() throws Exception {
    assertContains(
        withFirstValue(1, "compare", "--control"),
        "The outputs differ",
        "The job itself depends on the order of equal keys");
  }

  @Test
  void compareNoticesAFinalSiteSetting() throws Exception {
    Files.write(
        Files.createDirectory(folder.resolve("site")).resolve("mapred-site.xml"),
        Collections.singleton(
            "<configuration><property><name>"
                + MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR
                + "</name><value>dev.spillway.SpillwayCollector</value><final>true</final></property></configuration>"));
    jvm.prependToClassPath(folder.resolve("site"));
    assertContains(withFirstValue(1, "compare"), "the first run was not stock's", "final setting");
  }
}
