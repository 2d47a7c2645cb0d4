package dev.spillway.cli.survey;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import org.apache.hadoop.mapreduce.MRConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The measured change of jobs that ran both ways. */
class ChangeTest {
  @TempDir Path folder;
  private int number;

  private MadeJob run(long records, long seconds) {
    return new MadeJob(++number, "daily " + number).records(records).taking(seconds);
  }

  private Change change(MadeJob... runs) throws Exception {
    return Surveys.of(folder, runs).groups.get(0).change.get();
  }

  @Test
  void aLongerRunOnMoreInputIsStillAGain() throws Exception {
    Change change = change(run(1000, 100), run(1800, 108).onSpillway());
    assertEquals(-40, change.percent(), 0.01);
    assertEquals(72_000, change.savedMillis, 1);
    assertFalse(change.isRough);
  }

  @Test
  void aShorterRunOnLessInputCanBeALoss() throws Exception {
    assertEquals("+25%", change(run(1000, 100), run(600, 75).onSpillway()).describe());
  }

  @Test
  void stocksRunsShowHowTimeGrowsWithTheInput() throws Exception {
    Change change =
        change(run(100, 100), run(400, 200), run(900, 300), run(1600, 200).onSpillway());
    assertEquals(-50, change.percent(), 0.01);
  }

  @Test
  void anEmptyRunDoesNotFlattenTheGrowth() throws Exception {
    assertEquals(
        -40, change(run(0, 10), run(1000, 100), run(1800, 108).onSpillway()).percent(), 0.01);
  }

  @Test
  void oneSlowRunOnStockDoesNotFlatterSpillway() throws Exception {
    Change change =
        change(run(1000, 100), run(1000, 900), run(1000, 100), run(1000, 80).onSpillway());
    assertEquals(-20, change.percent(), 0.01);
  }

  @Test
  void inputsThatAreFarApartGiveARoughFigure() throws Exception {
    assertTrue(change(run(1000, 100), run(10_000, 500).onSpillway()).isRough);
  }

  @Test
  void aRunThatIsFarFromStocksDoesNotSwellTheTotal() throws Exception {
    MadeJob near = run(1000, 60).onSpillway();
    MadeJob far = run(1_000_000, 500).onSpillway();
    assertEquals(40_000, Surveys.of(folder, run(1000, 100), near, far).savedMillis(), 1);
  }

  @Test
  void emptyInputsCompareAsEqual() throws Exception {
    assertEquals(-10, change(run(0, 10), run(0, 9).onSpillway()).percent(), 0.01);
  }

  @Test
  void aThirdPartysShuffleIsNotStock() throws Exception {
    MadeJob other = run(1000, 100).set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, "other.Shuffle");
    assertFalse(
        Surveys.of(folder, other, run(1000, 50).onSpillway()).groups.get(0).change.isPresent());
  }
}
