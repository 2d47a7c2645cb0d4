package dev.spillway;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ContainerTask;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.OldApiSum;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ReduceTaskRig;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A reducer in a container borrows what it holds, and takes no more of anything than stock's. */
class ReduceLoanTest {
  private static final int RECORD_BYTES = 100;
  private static final String COMBINER = "mapred.combiner.class=" + OldApiSum.class.getName();
  private static final String KEEPS_INPUT = MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT + "=1";

  private ContainerTask ours;
  private ContainerTask stock;

  /** Takes the plug-in, a folder with one map's output, the number of maps, and settings. */
  public static void main(String[] arguments) throws Exception {
    MapOutputs maps =
        new MapOutputs(Outcome.job(Text.class, 1), Paths.get(arguments[1]))
            .repeatUpTo(Integer.parseInt(arguments[2]));
    try (ReduceTaskRig rig = new ReduceTaskRig(maps)) {
      for (String setting : Arrays.copyOfRange(arguments, 3, arguments.length)) {
        rig.job.set(setting.split("=")[0], setting.split("=")[1]);
      }
      Logger.getRootLogger().setLevel(Level.WARN);
      int sum = 0;
      for (RawKeyValueIterator records = rig.shuffle(arguments[0]); records.next(); ) {
        sum += records.getValue().readInt();
      }
      rig.plugin.close();
      ContainerTask.report(
          String.format(
              "sum=%d combined=%d native=%d",
              sum,
              rig.counter(TaskCounter.COMBINE_INPUT_RECORDS),
              rig.spillwayCounter("NATIVE_REDUCES")));
    }
    System.exit(0);
  }

  /** Runs both merges on {@code maps} segments of {@code kilobytes}, and compares their results. */
  private void reduce(String options, int maps, int kilobytes, String... settings)
      throws Exception {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "20");
    String padding = String.valueOf(new char[RECORD_BYTES - 27]);
    Feed feed =
        Feed.of(
            kilobytes * 1000 / RECORD_BYTES,
            1,
            random -> new Text(String.format("%20d", random.nextLong()) + padding));
    try (MapOutputs outputs = new MapOutputs(job).add(MapTaskRig.SPILLWAY, feed)) {
      List<String> arguments =
          new ArrayList<>(Arrays.asList(ReduceTaskRig.STOCK, "" + outputs.folder, "" + maps));
      arguments.addAll(Arrays.asList(settings));
      stock = ContainerTask.run(ReduceLoanTest.class, options, arguments.toArray(new String[0]));
      arguments.set(0, ReduceTaskRig.SPILLWAY);
      ours = ContainerTask.run(ReduceLoanTest.class, options, arguments.toArray(new String[0]));
    }
    System.out.println(options + ": " + this);
    assertEquals(1, ours.figure("native"), ours.log);
    assertEquals(stock.figure("sum"), ours.figure("sum"));
    assertEquals(stock.figure("combined"), ours.figure("combined"));
    assertTrue(ours.residentMb <= stock.residentMb + 16, this::toString);
    assertTrue(ours.addressSpaceMb <= stock.addressSpaceMb + 32, this::toString);
  }

  /** A spill's frames have a few bytes of their own. */
  private void assertWritesNoMore() {
    assertTrue(ours.writtenBytes <= stock.writtenBytes * 1.001, this::toString);
  }

  @Override
  public String toString() {
    return ours + "; stock: " + stock;
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"Serial, 0.7", "Parallel, 0.8", "G1, 0.7"})
  void aCombinerProvokesNoError(String collector, String share) throws Exception {
    reduce(
        "-Xmx820m -XX:+ExitOnOutOfMemoryError -XX:+Use" + collector + "GC",
        1,
        3000,
        COMBINER,
        MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT + "=" + share);
    assertWritesNoMore();
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"3277, 1, 2000", "1639, 12, 1000"})
  void littleInputTakesLittleOfALargeHeap(int heapMb, int maps, int kilobytes) throws Exception {
    reduce("-XX:+UseG1GC -Xmx" + heapMb + "m", maps, kilobytes, COMBINER);
    assertWritesNoMore();
  }

  @Test
  void theCombinerRunsOnWhatStocksRunsOnUnderG1() throws Exception {
    theCombinerRunsOnWhatStocksRunsOn("G1");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"Serial", "Parallel"})
  void theCombinerRunsOnWhatStocksRunsOn(String collector) throws Exception {
    reduce("-Xmx200m -XX:+ExitOnOutOfMemoryError -XX:+Use" + collector + "GC", 50, 2500, COMBINER);
    assertTrue(ours.figure("combined") > 0);
    assertWritesNoMore();
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"10, 5000", "3000, 15"})
  void inputThatMayStayInMemoryIsNotWritten(int maps, int kilobytes) throws Exception {
    reduce("-Xmx256m -XX:+UseSerialGC", maps, kilobytes, KEEPS_INPUT);
    assertEquals(0, ours.writtenBytes);
  }

  /** The reducer of an uber job is told that it runs locally. */
  @Test
  void anUberJobsReducerFitsItsContainer() throws Exception {
    reduce(
        "-Xmx200m -XX:+UseG1GC",
        30,
        2500,
        COMBINER,
        "mapreduce.task.uberized=true",
        "mapreduce.framework.name=local");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"Serial, 820, 50", "Parallel, 820, 50", "G1, 820, 50", "G1, 1639, 150"})
  void segmentsOfTenMegabytesInUsualContainers(String collector, int heapMb, int maps)
      throws Exception {
    reduce("-Xmx" + heapMb + "m -XX:+Use" + collector + "GC", maps, 10_000, COMBINER);
    assertWritesNoMore();
  }
}
