package dev.spillway.cli.survey;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which runs are of one recurring job. */
class GroupingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "daily 2026-03-01 | daily 2026-12-31 | daily #",
        "load_20260301_0100 | load_20261231_2300 | load_#",
        "at 2026-03-01T01:00:00.123Z | at 2026-03-02T11:30:00Z | at #Z",
        "report Mon Mar 02 01:00:00 UTC 2026 | report Tue Jun 9 13:00:00 CEST 2026 | report #",
        "report 1st March 2026 | report 22nd April 2026 | report #",
        "sales 01-MAR-26 summary | sales 02-apr-26 summary | sales # summary",
        "import-123e4567-e89b-12d3-a456-426614174000 | import-ABCDEFAB-abcd-abcd-abcd-abcdefabcdef"
            + " | import-#",
        "build 9fceb02 | build 1234567 | build #",
        "streamjob4711234.jar | streamjob98.jar | streamjob#.jar",
        "PigLatin:clean-2026-03-01.pig | PigLatin:clean-2026-04-11.pig | PigLatin:clean-#.pig",
        "select a from t where d='2026-03-01'(Stage-2) | select a from t where"
            + " d='2026-03-02'(Stage-2) | select a from t where d='#'(Stage-2)",
        "oozie:action:T=map-reduce:W=etl:A=sum:ID=0000012-260301000000123-oozie-oozi-W |"
            + " oozie:action:T=map-reduce:W=etl:A=sum:ID=0004711-260415120000999-oozie-oozi-W |"
            + " oozie:action:T=map-reduce:W=etl:A=sum:ID=#-oozie-oozi-W",
        "stage_20260301 | stage_20260302 | stage_#",
        "k-means iteration 9 | k-means iteration 10 | k-means iteration #",
      })
  void namesOfOneJobHaveOnePattern(String one, String other, String pattern) {
    assertEquals(pattern, NamePattern.of(one));
    assertEquals(pattern, NamePattern.of(other));
  }

  @ParameterizedTest
  @CsvSource({
    "q(Stage-1), q(Stage-2)",
    "Pipeline: Text(/in) (1/3), Pipeline: Text(/in) (2/3)",
    "facade, decade",
    "market 1, margin 1",
    "1 market, 1 marker",
    "sun, mon",
  })
  void namesOfOtherJobsDoNot(String one, String other) {
    assertNotEquals(NamePattern.of(one), NamePattern.of(other));
  }

  @Test
  void aQueryOfManyThousandNumbersHasAPattern() {
    assertEquals(
        "in (#)",
        NamePattern.of("in (" + String.join(", ", Collections.nCopies(50_000, "17")) + ")"));
  }

  @Test
  void jobsOfOneNameAreToldApartByUserAndCode() throws Exception {
    MadeJob anothers = new MadeJob(1, "sum 1");
    anothers.user = "ads";
    String mapper = "stream.map.streamprocessor";
    Findings findings =
        Surveys.of(
            folder,
            anothers,
            new MadeJob(2, "sum 2"),
            new MadeJob(3, "sum 3").set(MRJobConfig.MAP_CLASS_ATTR, "shop.Clicks"),
            new MadeJob(4, "streamjob17.jar").set(mapper, "a.py+--day+2026-03-01"),
            new MadeJob(5, "streamjob4.jar").set(mapper, "a.py+--day+2026-03-02"),
            new MadeJob(6, "streamjob5.jar").set(mapper, "b.py+%24%7Bx%7D"),
            new MadeJob(7, "PigLatin:a.pig")
                .set("pig.alias", "A,B")
                .set("pig.job.feature", "GROUP_BY"),
            new MadeJob(8, "PigLatin:a.pig")
                .set("pig.alias", "C")
                .set("pig.job.feature", "ORDER_BY"),
            new MadeJob(9, "select...x(Stage-1)").set("hive.query.string", "select 1% from a, x"),
            new MadeJob(10, "select...x(Stage-1)")
                .set("hive.query.string", "select 2%\n from a, x"),
            new MadeJob(11, "select...x(Stage-1)").set("hive.query.string", "select 2% from b, x"));
    assertEquals(
        Arrays.asList(
            "ads 1 sum 1",
            "etl 1 PigLatin:a.pig [A,B GROUP_BY]",
            "etl 1 PigLatin:a.pig [C ORDER_BY]",
            "etl 1 select...x(Stage-1)",
            "etl 1 streamjob5.jar [b.py ${x}]",
            "etl 1 sum 2",
            "etl 1 sum 3 [Clicks]",
            "etl 2 select...x(Stage-1)",
            "etl 2 streamjob#.jar [a.py --day #]"),
        groups(findings));
  }

  @Test
  void aRunWithoutConfigurationJoinsItsJobUnlessThereAreSeveral() throws Exception {
    MadeJob bare = new MadeJob(1, "sum");
    bare.writeTo(folder);
    Files.delete(bare.confIn(folder));
    MadeJob clicks = new MadeJob(2, "sum").set(MRJobConfig.MAP_CLASS_ATTR, "Clicks");
    assertEquals(Arrays.asList("etl 2 sum [Clicks]"), groups(Surveys.of(folder, clicks)));
    MadeJob views = new MadeJob(3, "sum").set(MRJobConfig.MAP_CLASS_ATTR, "Views");
    assertEquals(
        Arrays.asList("etl 1 sum", "etl 1 sum [Clicks]", "etl 1 sum [Views]"),
        groups(Surveys.of(folder, views)));
  }

  private static List<String> groups(Findings findings) {
    return findings.groups.stream()
        .map(group -> group.user + " " + group.runs.size() + " " + group.title())
        .sorted()
        .collect(Collectors.toList());
  }
}
