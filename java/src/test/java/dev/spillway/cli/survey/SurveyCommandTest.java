package dev.spillway.cli.survey;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import dev.spillway.cli.WrongArgument;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.OneTask;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter.WriteMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a user of {@code survey} types and sees. */
class SurveyCommandTest {
  private static final String ODD_NAME = "</table><script>x</script>'\"&%s\033[2J\u009b1m\u202e\n";
  private static final String ODD_USER = "<b>\033]0;é\007";
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\n]]");

  @TempDir Path folder;

  private static MadeJob oddJob(int number) {
    MadeJob job = new MadeJob(number, ODD_NAME);
    job.user = ODD_USER;
    return job;
  }

  @Test
  void theTableAndThePageSayTheSameAndKeepNamesAsText() throws Exception {
    Path done = folder.resolve("done");
    oddJob(1).taking(100).writeTo(done);
    oddJob(2).taking(60).onSpillway().count("FALLBACK_TASKS", 1).writeTo(done);
    MadeJob failed = oddJob(3);
    failed.state = "FAILED";
    failed.writeTo(done);
    MadeJob copy = new MadeJob(4, "distcp").taking(80);
    copy.reducers = 0;
    copy.writeTo(done);

    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.options.add("-Dfile.encoding=UTF-8");
    // From Java 19 on, the locale decides for standard output unless this is set too.
    jvm.options.add("-Dstdout.encoding=UTF-8");
    String table = Surveys.command(jvm, "--html", "page.html", "done", "--top", "1");
    assertEquals(0, jvm.exitCode, table);
    String page = new String(Files.readAllBytes(folder.resolve("page.html")), UTF_8);
    for (String report : Arrays.asList(table, page)) {
      assertContains(
          report,
          "Surveyed 3 of 4 jobs in 2 groups, on 2026-03-01 (UTC). Their tasks took 3.3 min",
          "Spillway would save ",
          "And 1 more",
          "Measured on 1 job that ran both ways: Spillway saved 40 s",
          "-40%",
          "Fell back to stock: 1 map and 0 reducers",
          "Map-only, so nothing to gain: 1 further group",
          "distcp",
          "Left out, failed: 1");
      assertFalse(CONTROL.matcher(report).find(), report);
    }
    assertContains(
        table, "Read 4 of 4 histories", "<script>x</script>'\"&%s?[2J?1m??", "<b>?]0;é?");
    assertContains(
        page,
        "<rect class='low' height",
        "&lt;script&gt;x&lt;/script&gt;&apos;&quot;&amp;%s",
        "&lt;b&gt;");
    assertFalse(Pattern.compile("<script|<b>|src=|href=|url\\(").matcher(page).find());
  }

  @Test
  void jsonHoldsTheNamesExactlyInPrintableAscii() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    JsonReport.write(
        Surveys.of(folder, oddJob(1).taking(100), oddJob(2).taking(60).onSpillway()), out);
    String text = out.toString("UTF-8");
    assertTrue(text.matches("[ -~\\n&&[^<]]*"), text);
    JsonObject all = new Gson().fromJson(text, JsonObject.class);
    JsonObject group = all.getAsJsonArray("groups").get(0).getAsJsonObject();
    assertEquals(ODD_NAME, group.get("name").getAsString());
    assertEquals(ODD_USER, group.get("user").getAsString());
    assertEquals(160, all.get("container_seconds").getAsDouble());
    assertEquals(-40, group.getAsJsonObject("measured").get("change_percent").getAsDouble());
    assertEquals(all.get("would_save_seconds"), group.get("would_save_seconds"));
  }

  @Test
  void withoutAJobThatSucceededItStillReportsButExitsWith1() throws Exception {
    MadeJob job = new MadeJob(1, "stopped");
    job.state = "KILLED";
    job.writeTo(folder.resolve("done"));
    ChildJvm jvm = ChildJvm.shortLived(folder);
    assertContains(
        Surveys.command(jvm, "--json", "done"),
        "\"jobs\": 0",
        "of etl, stopped",
        "no history is of a job that succeeded");
    assertEquals(1, jvm.exitCode);
  }

  @Test
  void aCounterOfAnotherReleaseIsPassedOverInSilence() throws Exception {
    MadeJob job = new MadeJob(1, "newer");
    job.mode = WriteMode.JSON;
    Path file = job.writeTo(folder.resolve("done"));
    String history = new String(Files.readAllBytes(file), UTF_8);
    Files.write(file, history.replace("MAP_OUTPUT_BYTES", "NEWER_BYTES").getBytes(UTF_8));
    assertContains(Surveys.command(ChildJvm.shortLived(folder), "done"), "Surveyed 1 of 1 job");
    assertFalse(
        Files.readAllLines(folder.resolve("hadoop.log")).toString().contains("NEWER_BYTES"));
  }

  /** Only a JVM with a higher limit can write such a history. */
  @Test
  void readsAJobWithMoreCountersThanThisMachineAllows() throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    assertEquals("", jvm.run(ManyCounters.class.getName()));
    assertContains(Surveys.command(jvm, "done"), "Counters near the limit: 295 of 300");
  }

  static final class ManyCounters {
    public static void main(String[] none) throws Exception {
      Configuration generous = new Configuration(false);
      generous.setInt(MRJobConfig.COUNTERS_MAX_KEY, 300);
      Limits.init(generous);
      MadeJob job = new MadeJob(1, "counting").set(MRJobConfig.COUNTERS_MAX_KEY, "300");
      for (int counter = 0; counter < 295; counter++) {
        job.counters.findCounter("own", "counter " + counter).increment(1);
      }
      job.writeTo(Paths.get("done"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--json, name the history's files or folders",
    "--jsno done, no option --jsno",
    "done --top 0, --top takes a number above 0",
    "done --html, --html needs a value",
    "--html job_1_1.jhist done, the name of the page",
    "--html absent/page.html done, no local folder",
  })
  void aWrongArgumentIsNamed(String arguments, String message) {
    assertContains(
        assertThrows(WrongArgument.class, () -> Survey.run(Arrays.asList(arguments.split(" "))))
            .getMessage(),
        message);
  }

  @Test
  void aTaskLoadsNoCommandAndNoneOfTheirLibraries() throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.options.add("-verbose:class");
    String loaded = jvm.run(OneTask.class.getName());
    assertContains(loaded, "native 1", "dev.spillway.SpillwayCollector");
    assertFalse(
        Pattern.compile("dev\\.spillway\\.cli|\\.gson\\.|HtmlQuoting").matcher(loaded).find());
  }

  /** The worst shape: one flat folder, and no two names alike. */
  @Test
  @Tag("slow")
  void aHundredThousandJobsAndAHugeOneFitHalfAGigabyte() throws Exception {
    Path done = folder.resolve("done");
    for (int number = 1; number < 100_000; number++) {
      String letters =
          Integer.toString(number, 26)
              .chars()
              .mapToObj(digit -> "" + (char) ('a' + Character.digit(digit, 26)))
              .collect(Collectors.joining());
      MadeJob job =
          new MadeJob(
              number, "insert overwrite table x" + letters + " select * from events(Stage-1)");
      job.maps = 1;
      job.writeTo(done);
    }
    MadeJob huge = new MadeJob(100_000, "huge");
    huge.maps = 500_000;
    huge.writeTo(done);
    ChildJvm jvm = new ChildJvm(folder);
    jvm.options.add("-Xmx512m");
    String printed = Surveys.command(jvm, "--json", "--html", "page.html", "--top", "all", "done");
    assertEquals(0, jvm.exitCode, () -> printed.substring(0, Math.min(printed.length(), 5000)));
    assertTrue(printed.contains("Read 100,000 of 100,000 histories"));
    assertTrue(printed.contains("\"jobs\": 100000"));
    assertTrue(printed.contains("\"container_seconds\": " + (500_000 * 20 + 30) + ".000"));
  }
}
