package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ContainerTask;
import dev.spillway.rig.FullHeap;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * In a container, a map task's records wait in the heap. No setting here tells the container's
 * size, so none can mislead. {@code scripts/test --matrix} has other JVMs.
 */
class HeapLoanTest {
  @Test
  void withAFullHeapMemoryIsNearStocks() throws Exception {
    System.out.println(FullHeap.assertNearStock(256, 48, 12, "G1"));
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"Parallel, 100", "Serial, 100", "G1, 8000000"})
  void withAFullHeapAndLargerValues(String collector, int valueBytes) throws Exception {
    System.out.println(FullHeap.assertNearStock(256, 48, valueBytes, collector));
  }

  /** These are the heaps of containers of 512 and 1,024 MB. */
  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"G1, 410", "Serial, 410", "G1, 820", "Parallel, 820", "Serial, 820", "Z, 820"})
  void withAFullHeapAndTheUsualBuffer(String collector, int heapMb) throws Exception {
    System.out.println(FullHeap.assertNearStock(heapMb, 100, 100, collector));
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"G1", "Serial"})
  void aHeapThatHasNothingToLendMeansMoreSpills(String collector) throws Exception {
    ContainerTask task = FullHeap.runGreedily("-Xmx128m -XX:+Use" + collector + "GC", 48);
    assertContains(task.log, "borrowed from the heap");
    assertTrue(
        Integer.parseInt(task.log.replaceAll("(?s).*: (\\d+) spills.*", "$1")) > 4, task.log);
  }

  /** Takes the collector, the number and size of the keys, and the heap to touch first in MB. */
  public static void main(String[] arguments) throws Exception {
    JobConf job = Outcome.job(BytesWritable.class, 1, MRJobConfig.IO_SORT_MB, "100");
    BytesWritable key = new BytesWritable(new byte[Integer.parseInt(arguments[2])]);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      long[] used = new long[1];
      rig.run(
          arguments[0],
          collector -> {
            FullHeap.take(16 * Integer.parseInt(arguments[3]));
            Random random = new Random(1);
            for (int record = Integer.parseInt(arguments[1]); record > 0; record--) {
              key.getBytes()[0] = (byte) random.nextInt();
              key.getBytes()[key.getLength() - 1] = (byte) record;
              collector.collect(key, new IntWritable(record), 0);
            }
            System.gc();
            used[0] = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
          });
      ContainerTask.report(
          String.format(
              "heap=%d output=%d native=%d",
              used[0] >> 20,
              rig.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES),
              rig.spillwayCounter("NATIVE_TASKS")));
    }
  }

  private static ContainerTask collectKeys(String options, int keys, int bytes, int touchedMb)
      throws Exception {
    ContainerTask task =
        ContainerTask.run(
            HeapLoanTest.class,
            options + " -XX:+ExitOnOutOfMemoryError",
            MapTaskRig.SPILLWAY,
            "" + keys,
            "" + bytes,
            "" + touchedMb);
    assertEquals(1, task.figure("native"), task.log);
    return task;
  }

  @Test
  void theLoanGrowsWithTheRecords() throws Exception {
    long none = collectKeys("-Xmx820m -XX:+UseSerialGC", 2000, 1000, 0).figure("heap");
    ContainerTask some = collectKeys("-Xmx820m -XX:+UseSerialGC", 30_000, 1000, 0);
    assertTrue(none < 20, none + " MB");
    assertEquals(27, some.figure("heap") - none, 5, some::toString);
    // Stock would spill once, so only the output is written.
    assertEquals(some.figure("output"), some.writtenBytes, 1000);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"G1", "Serial"})
  void keysOf60MegabytesFitWhereStocksDo(String collector) throws Exception {
    String options = "-Xmx820m -XX:+Use" + collector + "GC";
    ContainerTask stock =
        ContainerTask.run(HeapLoanTest.class, options, MapTaskRig.STOCK, "4", "60000000", "580");
    ContainerTask ours = collectKeys(options, 4, 60_000_000, 580);
    System.out.println(ours + "; stock: " + stock);
    assertEquals(stock.figure("output"), ours.figure("output"));
    assertTrue(ours.residentMb <= stock.residentMb + 16, ours + "; stock: " + stock);
  }
}
