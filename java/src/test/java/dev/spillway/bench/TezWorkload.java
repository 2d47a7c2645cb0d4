package dev.spillway.bench;

import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.api.Partitioner;

/** A map-side workload on one end of a sorted edge of Tez. */
final class TezWorkload {
  private static final List<String> SOURCES = Arrays.asList("hive", "tera", "words", "urls");
  private static final int PRODUCERS = 40;

  static final List<String> OUTPUTS = named("tez-output-");
  static final List<String> INPUTS = named("tez-input-");

  final Workload records;
  final boolean isOutput;

  private final boolean isHives;

  TezWorkload(String name) {
    String source = name.substring(name.lastIndexOf('-') + 1);
    records = Workloads.ALL.get(source).get();
    isOutput = OUTPUTS.contains(name);
    isHives = source.equals("hive");
  }

  private static List<String> named(String prefix) {
    return SOURCES.stream().map(prefix::concat).collect(Collectors.toList());
  }

  /** The workloads bring each record's partition. */
  public static final class Given implements Partitioner {
    private static int partition;

    @Override
    public int getPartition(Object key, Object value, int partitions) {
      return partition;
    }
  }

  TezEdge edge(Path folder) throws IOException {
    JobConf job = records.job();
    TezEdge edge =
        isHives
            ? TezEdge.likeHives()
            : new TezEdge(job.getMapOutputKeyClass(), job.getMapOutputValueClass());
    edge.folder = folder;
    edge.partitions = isOutput ? job.getInt(MRJobConfig.NUM_REDUCES, 1) : 1;
    return edge.set("key.class", job.getMapOutputKeyClass().getName())
        .set("partitioner.class", Given.class.getName())
        .set("optimize.local.fetch", true);
  }

  void feed(Input input, KeyValuesWriter writer) throws IOException, InterruptedException {
    records.feed(input, new Feeder(writer));
  }

  /**
   * Leaves the workload's input in {@code folder}, and returns about how large a trial's files are.
   */
  long write(Path folder, SplittableRandom random) throws Exception {
    Input input = records.generate(random);
    long size = Digest.ofInput(records, input).bytes + (isHives ? 24L * input.records() : 0);
    if (isOutput) {
      input.save(folder.resolve("records"));
      return 2 * size;
    }
    Arrays.fill(input.partitions, 0);
    TezEdge edge = edge(folder);
    List<TezTask> tasks = new ArrayList<>();
    records.feed(
        input,
        new Feeder(null) {
          private long count;

          @Override
          public void collect(Object key, Object value, int partition) throws IOException {
            try {
              if (count++ % (input.records() / PRODUCERS) == 0) {
                tasks.add(edge.producer(TezEdge.STOCK_OUTPUT));
                writer = TezEdge.writer(tasks.get(0), "to");
              }
              super.collect(key, value, partition);
              if (count % (input.records() / PRODUCERS) == 0) {
                try (TezTask task = tasks.remove(0)) {
                  task.succeed();
                  edge.keepOutput(task);
                }
              }
            } catch (Exception failure) {
              throw new IOException(failure);
            }
          }
        });
    edge.stopService();
    for (int producer = 0; producer < PRODUCERS; producer++) {
      ByteBuffer event = edge.outputs.get(producer).duplicate();
      byte[] bytes = new byte[event.remaining()];
      event.get(bytes);
      Files.write(folder.resolve("event" + producer), bytes);
    }
    return size;
  }

  /** Gives {@code edge} the producers' outputs that {@link #write} has left in its folder. */
  static void loadOutputs(TezEdge edge) throws IOException {
    for (int producer = 0; producer < PRODUCERS; producer++) {
      edge.serveOutput(Files.readAllBytes(edge.folder.resolve("event" + producer)));
    }
  }

  /** Hive's values are rows of bare bytes. */
  private class Feeder extends NoSortCollector {
    KeyValuesWriter writer;

    private final BytesWritable row = new BytesWritable(new byte[32]);
    private final ByteBuffer columns = ByteBuffer.wrap(row.getBytes());

    Feeder(KeyValuesWriter writer) {
      this.writer = writer;
    }

    @Override
    public void collect(Object key, Object value, int partition) throws IOException {
      Given.partition = partition;
      if (isHives) {
        columns.putLong(24, ((LongWritable) value).get());
      }
      writer.write(key, isHives ? row : value);
    }
  }
}
