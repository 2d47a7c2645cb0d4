package dev.spillway.rig;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;

/** One map task in a container, whose mapper keeps its heap full. */
public final class FullHeap {
  private static final int BLOCK = 64 << 10;

  /** What the mapper leaves free for its garbage. */
  private static final int FREE_BLOCKS = 512;

  /** Stands for as many blocks as the heap takes. */
  private static final int ALL_BLOCKS = -1;

  private FullHeap() {}

  /**
   * Asserts the promise on memory for a task that collects three buffers' worth of values of {@code
   * valueBytes}, and returns the figures in words. The mapper takes what it can get under stock.
   */
  public static String assertNearStock(int heapMb, int bufferMb, int valueBytes, String collector)
      throws Exception {
    String options = "-Xmx" + heapMb + "m -XX:+Use" + collector + "GC";
    ContainerTask stock = run(MapTaskRig.STOCK, options, bufferMb, valueBytes, ALL_BLOCKS);
    long blocks = stock.figure("blocks");
    String strict = options + " -XX:+ExitOnOutOfMemoryError";
    ContainerTask ours = run(MapTaskRig.SPILLWAY, strict, bufferMb, valueBytes, blocks);
    // Without stock's buffer in its way, the mapper can make Parallel grow its young generation
    // further, before the first record. No collector that borrows as it goes can prevent that.
    ContainerTask alone = run(NoCollector.class.getName(), options, bufferMb, valueBytes, blocks);
    String figures = options + ": " + ours + "; stock: " + stock + "; mapper alone: " + alone;
    assertContains(ours.log, "memory: " + bufferMb + " MB", "borrowed from the heap");
    int recordsMb = 2 * valueBytes >> 20;
    long residentMb = Math.max(stock.residentMb, alone.residentMb);
    assertTrue(ours.residentMb <= residentMb + 16 + recordsMb, figures);
    assertTrue(ours.addressSpaceMb <= stock.addressSpaceMb + 32 + recordsMb, figures);
    assertTrue(ours.writtenBytes <= 1.5 * stock.writtenBytes, figures);
    return figures;
  }

  /** The mapper takes the whole heap before the task has borrowed any of it. */
  public static ContainerTask runGreedily(String options, int bufferMb) throws Exception {
    return run(MapTaskRig.SPILLWAY, options, bufferMb, 100, ALL_BLOCKS);
  }

  private static ContainerTask run(
      String collector, String options, int bufferMb, int valueBytes, long blocks)
      throws Exception {
    ContainerTask task =
        ContainerTask.run(
            FullHeap.class, options, collector, "" + bufferMb, "" + valueBytes, "" + blocks);
    assertEquals(collector.equals(MapTaskRig.SPILLWAY) ? 1 : 0, task.figure("native"), task.log);
    return task;
  }

  public static void main(String[] arguments) throws Exception {
    JobConf job = Outcome.job(LongWritable.class, 4, MRJobConfig.IO_SORT_MB, arguments[1]);
    job.setMapOutputValueClass(BytesWritable.class);
    Logger log = Logger.getLogger("dev.spillway");
    log.setLevel(Level.INFO);
    log.addAppender(new ConsoleAppender(new SimpleLayout()));
    BytesWritable value = new BytesWritable(new byte[Integer.parseInt(arguments[2])]);
    long records = (3L * Integer.parseInt(arguments[1]) << 20) / (value.getLength() + 28);
    int[] blocks = {Integer.parseInt(arguments[3])};
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(
          arguments[0],
          collector -> {
            ArrayDeque<byte[]> ballast = blocks[0] == ALL_BLOCKS ? fillHeap() : take(blocks[0]);
            blocks[0] = ballast.size();
            Random random = new Random(1);
            for (long record = 0; record < records; record++) {
              // Few keys at first and then many, so that the buffer holds them in both of its ways.
              long key = record < records / 2 ? random.nextInt(20_000) : random.nextLong();
              collector.collect(new LongWritable(key), value, (int) key & 3);
              // When an old object dies, a compacting collector moves all that came after it.
              if (record % (records / 200 + 1) == 0) {
                ballast.removeFirst();
                ballast.addLast(new byte[BLOCK]);
              }
              if (record == records / 2) {
                System.gc();
              }
            }
          });
      ContainerTask.report(
          "blocks=" + blocks[0] + " native=" + rig.spillwayCounter("NATIVE_TASKS"));
    }
  }

  /** Drops every record, and so shows what the mapper takes by itself. */
  public static final class NoCollector implements MapOutputCollector<Object, Object> {
    @Override
    public void init(Context context) {}

    @Override
    public void collect(Object key, Object value, int partition) {}

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  public static ArrayDeque<byte[]> take(int blocks) {
    ArrayDeque<byte[]> ballast = new ArrayDeque<>(1 << 15);
    while (ballast.size() < blocks) {
      ballast.add(new byte[BLOCK]);
    }
    return ballast;
  }

  public static ArrayDeque<byte[]> fillHeap() {
    ArrayDeque<byte[]> ballast = take(0);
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
}
