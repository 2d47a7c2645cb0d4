package dev.spillway.cli.survey;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.cli.WrongArgument;
import dev.spillway.cli.survey.Problems.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter.WriteMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding and reading histories, sound or not. */
class ReadingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(WriteMode.class)
  void readsTheTimesAndCounters(WriteMode mode) throws Exception {
    MadeJob job = new MadeJob(1, "größe 100% [a]");
    job.mode = mode;
    History run = Surveys.of(folder, job).groups.get(0).latest();
    assertNull(run.problem);
    assertEquals("größe 100% [a]", run.name);
    assertEquals(
        Arrays.asList(40_000L, 8000L, 30_000L, 3000L, 4_000_000L, 200_000_000L),
        Arrays.asList(
            run.mapMillis,
            run.mapSortMillis,
            run.reduceMillis,
            run.shuffleMillis,
            run.mapOutputRecords,
            run.mapOutputBytes));
  }

  @Test
  void namesWhatItLeavesOutAndGoesOn() throws Exception {
    int number = 0;
    for (String state : Arrays.asList("SUCCEEDED", "FAILED", "ERROR", "KILLED", "RUNNING")) {
      MadeJob job = new MadeJob(++number, "was " + state);
      job.state = state;
      job.writeTo(folder.resolve("2026/03"));
    }
    Files.write(folder.resolve("empty.jhist"), new byte[0]);
    Files.write(folder.resolve("other.jhist"), "Meta VERSION=\"1\" .\nJob\n".getBytes(UTF_8));
    new MadeJob(6, "bare").writeHistoryTo(folder);
    MadeJob torn = new MadeJob(7, "torn");
    torn.writeTo(folder);
    Files.write(torn.confIn(folder), "<configuration><property><na".getBytes(UTF_8));

    Findings findings = Surveys.of(folder);
    assertEquals(9, findings.histories);
    assertEquals(3, findings.jobs);
    assertNamed(findings, Kind.FAILED, "0002 of etl, was FAILED", "0003 of etl, was ERROR");
    assertNamed(findings, Kind.KILLED, "0004 of etl, was KILLED");
    assertNamed(findings, Kind.UNFINISHED, "0005 of etl, was RUNNING");
    assertNamed(findings, Kind.DAMAGED, "empty.jhist", "other.jhist");
    assertNamed(findings, Kind.NO_CONFIGURATION, "0006_conf.xml is missing", "0007_conf.xml: ");
  }

  @ParameterizedTest
  @EnumSource(WriteMode.class)
  void aHistoryThatIsCutAnywhereIsLeftOut(WriteMode mode) throws Exception {
    MadeJob job = new MadeJob(1, "cut");
    job.mode = mode;
    Path file = job.writeTo(folder);
    byte[] whole = Files.readAllBytes(file);
    HistoryFiles files = new HistoryFiles(new Configuration(), new Problems());
    for (int length = whole.length - 2; length >= 0; length -= 97) {
      Files.write(file, Arrays.copyOf(whole, length));
      Kind problem = HistoryReader.read(files, file.toUri().toString()).problem;
      assertTrue(problem == Kind.DAMAGED || problem == Kind.UNFINISHED, length + ": " + problem);
    }
  }

  @Test
  void countsAJobOnceHoweverOftenItIsFound() throws Exception {
    MadeJob job = new MadeJob(1, "twice");
    Path done = job.writeTo(folder.resolve("done"));
    job.writeTo(folder.resolve("copy"));
    job.state = "RUNNING";
    job.writeTo(folder.resolve("a staging folder"));
    Findings findings =
        Survey.read(
            Arrays.asList(folder.toUri() + "/{copy,done}", done.toString(), folder + "/a st*"));
    assertEquals(1, findings.jobs);
    assertNamed(findings, Kind.DUPLICATE, "done", "a staging folder");
  }

  @Test
  void findsTheConfigurationOfARenamedOrStagedHistory() throws Exception {
    int number = 0;
    for (String stem : Arrays.asList("job_1772000000000_0001_1", "my-job 50%")) {
      MadeJob job = new MadeJob(++number, "moved");
      Files.move(job.writeTo(folder), folder.resolve(stem + ".jhist"));
      Files.move(job.confIn(folder), folder.resolve(stem + "_conf.xml"));
    }
    Findings findings = Surveys.of(folder);
    assertEquals(2, findings.jobs);
    assertTrue(findings.problems.byKind().isEmpty());
  }

  @Test
  void changesNothingEvenIfAChecksumIsStale() throws Exception {
    Path file = new MadeJob(1, "edited").writeTo(folder);
    byte[] history = Files.readAllBytes(file);
    try (OutputStream out =
        FileSystem.getLocal(new Configuration())
            .create(new org.apache.hadoop.fs.Path(file.toUri()))) {
      out.write(new byte[history.length]);
    }
    Files.write(file, history);
    Map<Path, String> before = listing();
    assertEquals(3, before.size());
    assertEquals(1, Surveys.of(folder).jobs);
    assertEquals(before, listing());
  }

  @Test
  void aWrongPathIsNamed() {
    assertContains(
        assertThrows(WrongArgument.class, () -> Surveys.of(folder.resolve("absent"))).getMessage(),
        "no file or folder",
        "absent");
    assertContains(
        assertThrows(IOException.class, () -> Surveys.of(folder)).getMessage(),
        "no .jhist file in " + folder);
    assertContains(
        assertThrows(IOException.class, () -> Survey.read(Arrays.asList("hfds:///done")))
            .getMessage(),
        "cannot read hfds:///done");
  }

  private Map<Path, String> listing() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.collect(
          Collectors.toMap(
              file -> file, file -> file.toFile().length() + " " + file.toFile().lastModified()));
    }
  }

  private static void assertNamed(Findings findings, Kind kind, String... names) {
    List<Problems.Problem> problems = findings.problems.byKind().get(kind);
    assertEquals(names.length, problems.size());
    for (int at = 0; at < names.length; at++) {
      assertContains(problems.get(at).path + " " + problems.get(at).detail, names[at]);
    }
  }
}
