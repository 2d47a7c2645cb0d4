package dev.spillway.rig;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;

/**
 * One map task in a JVM that believes it is in a container, and whose mapper keeps its heap full.
 */
public final class FullHeap {
  private static final int BLOCK = 64 << 10;

  /** What the mapper leaves free for its garbage. */
  private static final int FREE_BLOCKS = 512;

  public final long residentMb;
  public final long addressSpaceMb;
  public final long heapFilledMb;
  public final long nativeTasks;
  public final String log;

  private FullHeap(String printed) {
    assertContains(printed, "measured ");
    String[] figures = printed.substring(printed.indexOf("measured ")).split("\\s+");
    residentMb = Long.parseLong(figures[1]);
    addressSpaceMb = Long.parseLong(figures[2]);
    heapFilledMb = Long.parseLong(figures[3]);
    nativeTasks = Long.parseLong(figures[4]);
    log = printed;
  }

  /** The task collects three buffers' worth of values of {@code valueBytes}. */
  public static FullHeap run(
      String collector,
      int containerMb,
      int heapMb,
      int bufferMb,
      int valueBytes,
      String... options)
      throws Exception {
    ChildJvm jvm = new ChildJvm(Files.createTempDirectory("heap"));
    jvm.options.add("-Xmx" + heapMb + "m");
    jvm.options.addAll(Arrays.asList(options));
    jvm.builder.environment().put("CONTAINER_ID", "container_1_0001_01_000002");
    // As YARN sets it.
    jvm.builder.environment().put("MALLOC_ARENA_MAX", "4");
    return new FullHeap(
        jvm.run(
            FullHeap.class.getName(),
            collector,
            "" + containerMb,
            "" + heapMb,
            "" + bufferMb,
            "" + valueBytes));
  }

  /** Asserts the promise on memory, and returns the figures in words. */
  public static String assertNearStock(
      int containerMb, int heapMb, int bufferMb, int valueBytes, String... options)
      throws Exception {
    FullHeap stock = run(MapTaskRig.STOCK, containerMb, heapMb, bufferMb, valueBytes, options);
    FullHeap ours = run(MapTaskRig.SPILLWAY, containerMb, heapMb, bufferMb, valueBytes, options);
    String figures = Arrays.toString(options) + ": " + ours + "; stock: " + stock;
    assertEquals(1, ours.nativeTasks, ours.log);
    assertContains(ours.log, "memory: " + bufferMb + " MB", "borrowed from the heap");
    int recordsMb = 2 * valueBytes >> 20;
    assertTrue(ours.residentMb <= stock.residentMb + 16 + recordsMb, figures);
    assertTrue(ours.addressSpaceMb <= stock.addressSpaceMb + bufferMb + 32 + recordsMb, figures);
    assertTrue(ours.heapFilledMb >= stock.heapFilledMb - 2, figures);
    return figures;
  }

  public static void main(String[] arguments) throws Exception {
    int bufferMb = Integer.parseInt(arguments[3]);
    JobConf job =
        Outcome.job(
            LongWritable.class,
            4,
            MRConfig.FRAMEWORK_NAME,
            "yarn",
            "yarn.scheduler.minimum-allocation-mb",
            "1",
            MRJobConfig.MAP_MEMORY_MB,
            arguments[1],
            MRJobConfig.MAP_JAVA_OPTS,
            "-Xmx" + arguments[2] + "m",
            MRJobConfig.IO_SORT_MB,
            arguments[3],
            "spillway.fallback",
            "true");
    job.setMapOutputValueClass(BytesWritable.class);
    Logger log = Logger.getLogger("dev.spillway");
    log.setLevel(Level.INFO);
    log.addAppender(new ConsoleAppender(new SimpleLayout()));
    BytesWritable value = new BytesWritable(new byte[Integer.parseInt(arguments[4])]);
    long records = (3L * bufferMb << 20) / (value.getLength() + 28);
    long[] filled = new long[1];
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(
          arguments[0],
          collector -> {
            ArrayDeque<byte[]> ballast = fillHeap();
            filled[0] = (long) (ballast.size() + FREE_BLOCKS) * BLOCK >> 20;
            Random random = new Random(1);
            for (long record = 0; record < records; record++) {
              // Few keys at first and then many, so that the buffer holds them in both of its ways.
              long key = record < records / 2 ? random.nextInt(20_000) : random.nextLong();
              collector.collect(new LongWritable(key), value, (int) key & 3);
              if (record % (records / 200 + 1) == 0) {
                ballast.removeLast();
                ballast.addLast(new byte[BLOCK]);
              }
            }
          });
      System.out.printf(
          "measured %d %d %d %d%n",
          ProcessStatus.get("VmHWM") >> 10,
          ProcessStatus.get("VmPeak") >> 10,
          filled[0],
          rig.spillwayCounter("NATIVE_TASKS"));
    }
  }

  public static ArrayDeque<byte[]> fillHeap() {
    ArrayDeque<byte[]> ballast = new ArrayDeque<>(1 << 15);
    try {
      while (true) {
        ballast.add(new byte[BLOCK]);
      }
    } catch (OutOfMemoryError full) {
      for (int block = 0; block < FREE_BLOCKS; block++) {
        ballast.removeLast();
      }
    }
    return ballast;
  }

  @Override
  public String toString() {
    return residentMb
        + " MB resident, "
        + addressSpaceMb
        + " MB of address space, "
        + heapFilledMb
        + " MB of heap for the mapper";
  }
}
