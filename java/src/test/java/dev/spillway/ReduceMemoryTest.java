package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Feed;
import dev.spillway.rig.FullHeap;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.ProcessStatus;
import dev.spillway.rig.ReduceTaskRig;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many or large segments on a small heap, and the heap and memory that the reducer then finds. */
class ReduceMemoryTest {
  private static final int HEAP_MB = 128;

  private static String run(
      Path folder, String plugin, int maps, int recordsEach, String... settings) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.options.add("-Xmx" + HEAP_MB + "m");
    jvm.builder.environment().put("CONTAINER_ID", "container_1_0001_01_000002");
    List<String> arguments = new ArrayList<>(Arrays.asList(plugin, "" + maps, "" + recordsEach));
    arguments.addAll(Arrays.asList(settings));
    String printed = jvm.run(ReduceMemoryTest.class.getName(), arguments.toArray(new String[0]));
    assertContains(
        printed,
        "records " + maps * recordsEach + " ",
        "native " + (plugin.equals(ReduceTaskRig.SPILLWAY) ? 1 : 0));
    return printed;
  }

  private static int figure(String printed, String name) {
    return Integer.parseInt(printed.split(name + " ")[1].split("\\s")[0]);
  }

  public static void main(String[] arguments) throws Exception {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "8");
    Feed feed =
        Feed.of(
            Integer.parseInt(arguments[2]),
            1,
            random -> new Text(String.valueOf(new char[80]) + random.nextLong()));
    try (MapOutputs maps =
            new MapOutputs(job)
                .add(MapTaskRig.STOCK, feed)
                .repeatUpTo(Integer.parseInt(arguments[1]));
        ReduceTaskRig rig =
            new ReduceTaskRig(maps, Arrays.copyOfRange(arguments, 3, arguments.length))) {
      rig.job.set(MRConfig.FRAMEWORK_NAME, "yarn");
      rig.job.setInt("yarn.scheduler.minimum-allocation-mb", 1);
      rig.job.set(MRJobConfig.REDUCE_JAVA_OPTS, "-Xmx" + HEAP_MB + "m");
      Logger.getRootLogger().setLevel(Level.WARN);
      RawKeyValueIterator records = rig.shuffle(arguments[0]);
      ArrayDeque<byte[]> ballast = FullHeap.fillHeap();
      long count = 0;
      while (records.next()) {
        count++;
      }
      System.out.printf(
          "records %d native %d blocks %d peak %d%n",
          count,
          rig.spillwayCounter("NATIVE_REDUCES"),
          ballast.size(),
          ProcessStatus.get("VmHWM") >> 10);
    }
  }

  /** MAPREDUCE-5580: each segment is just under stock's limit, and stock runs out of heap. */
  @Test
  void segmentsThatEachJustFitInMemory(@TempDir Path folder) throws Exception {
    run(folder, ReduceTaskRig.SPILLWAY, 6, 190_000);
  }

  /** MAPREDUCE-5493. */
  @ParameterizedTest
  @CsvSource({"300, 3000, ''", "140, 10000, ''", "12, 60000, dev.spillway.rig.OldApiSum"})
  void theReducerFindsStocksHeapInStocksMemory(
      int maps, int recordsEach, String combiner, @TempDir Path folder) throws Exception {
    // This combiner never gets to run, but its segments are held as in stock.
    String[] settings =
        combiner.isEmpty()
            ? new String[0]
            : new String[] {
              "mapred.combiner.class", combiner, MRJobConfig.SHUFFLE_MERGE_PERCENT, "1"
            };
    String stock = run(folder, ReduceTaskRig.STOCK, maps, recordsEach, settings);
    String ours = run(folder, ReduceTaskRig.SPILLWAY, maps, recordsEach, settings);
    System.out.println(ours + stock);
    assertTrue(figure(ours, "blocks") >= figure(stock, "blocks") - 8, ours + stock);
    assertTrue(figure(ours, "peak") <= figure(stock, "peak") + 16, ours + stock);
  }

  /** MAPREDUCE-5168. */
  @Test
  void thousandsOfTinySegmentsOnDisk(@TempDir Path folder) throws Exception {
    run(folder, ReduceTaskRig.SPILLWAY, 3000, 1, ReduceTaskRig.ALL_TO_DISK);
  }

  /** TEZ-2850. */
  @Test
  @Tag("slow")
  void aHundredThousandSegmentsOfOneRecord(@TempDir Path folder) throws Exception {
    assertTrue(figure(run(folder, ReduceTaskRig.SPILLWAY, 100_000, 1), "peak") < HEAP_MB + 120);
  }
}
