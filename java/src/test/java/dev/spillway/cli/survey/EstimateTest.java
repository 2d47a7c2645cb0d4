package dev.spillway.cli.survey;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for the estimate whatever its weights. {@link EstimateCheck} measures its error. */
class EstimateTest {
  @TempDir Path folder;

  private Saving saving(MadeJob job) throws Exception {
    return Surveys.of(folder.resolve(job.id.toString()), job).saving;
  }

  @Test
  void groupsAreRankedByTheirSavingAndAddUpToTheTotal() throws Exception {
    MadeJob busy = new MadeJob(1, "long but sorts little").taking(9000).records(1000);
    busy.mapSortMillis = busy.shuffleMillis = 100;
    Findings findings =
        Surveys.of(
            folder,
            busy,
            new MadeJob(2, "once").records(5_000_000),
            new MadeJob(3, "often 1"),
            new MadeJob(4, "often 2"));
    assertEquals(
        Arrays.asList("often #", "once", "long but sorts little"),
        findings.groups.stream().map(group -> group.name).collect(Collectors.toList()));
    assertEquals(
        findings.groups.stream().mapToDouble(group -> group.saving.high).sum(),
        findings.saving.high,
        1e-6);
    assertTrue(
        0 < findings.saving.low
            && findings.saving.low < findings.saving.likely
            && findings.saving.likely < findings.saving.high);
  }

  @Test
  void noRunSavesAllOfItsTime() throws Exception {
    assertTrue(saving(new MadeJob(1, "fast machine").taking(100).records(1L << 40)).high < 100_000);
  }

  @Test
  void onlyTheSidesThatRanOnStockAreLeftToGain() throws Exception {
    double both = saving(new MadeJob(1, "stock")).high;
    double reduceSide = saving(new MadeJob(2, "collector").count("NATIVE_TASKS", 2)).high;
    double mapSide = saving(new MadeJob(3, "shuffle").count("NATIVE_REDUCES", 1)).high;
    assertTrue(reduceSide > 0 && mapSide > 0);
    assertTrue(reduceSide < both && mapSide < both);
    assertEquals(0, saving(new MadeJob(4, "both").onSpillway()).high);
  }

  @Test
  void keysThatAreOrderedInJavaMayGainNothing() throws Exception {
    Saving saving = saving(new MadeJob(1, "parsed").set(MRJobConfig.KEY_COMPARATOR, "shop.Order"));
    assertEquals(0, saving.low);
    assertTrue(saving.high > 0);
  }
}
