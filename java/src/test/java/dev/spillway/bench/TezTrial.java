package dev.spillway.bench;

import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;

/** One output or input of Tez on one workload, in a JVM of its own. Prints for {@link Bench}. */
public final class TezTrial {
  /** They depend on the order of the keys, and not on that of the values. */
  private static long keys;

  private static long values;

  private TezTrial() {}

  /** Takes the workload, the side, the input's folder, an unused digest and the bytes to prime. */
  public static void main(String[] arguments) throws Exception {
    TezWorkload workload = new TezWorkload(arguments[0]);
    boolean isStock = arguments[1].equals(Bench.STOCK);
    Path folder = Paths.get(arguments[2]);
    long primed = Long.parseLong(arguments[4]);
    loadTez();
    String figures;
    TezTask task;
    if (workload.isOutput) {
      Input input = Input.load(folder.resolve("records"));
      try (TezEdge edge = workload.edge(Files.createTempDirectory("output"))) {
        Stopwatch watch = new Stopwatch(folder, primed);
        task =
            edge.produce(
                isStock ? TezEdge.STOCK_OUTPUT : TezEdge.OUTPUT,
                writer -> workload.feed(input, writer));
        figures = watch.stop();
        for (int partition = 0; partition < edge.partitions; partition++) {
          consume(edge, TezEdge.STOCK_INPUT, partition);
        }
      }
    } else {
      TezEdge edge = workload.edge(folder);
      TezWorkload.loadOutputs(edge);
      Stopwatch watch = new Stopwatch(folder, primed);
      task = consume(edge, isStock ? TezEdge.STOCK_INPUT : TezEdge.INPUT, 0);
      figures = watch.stop();
    }
    if (!isStock
        && task.spillwayCounter("NATIVE_TASKS") + task.spillwayCounter("NATIVE_REDUCES") != 1) {
      throw new IOException("Spillway fell back");
    }
    System.out.println(JobTrial.OUTPUT + keys + " " + values);
    System.out.println(Trial.MEASURED + figures + " " + task.spillwayCounter("JAVA_ORDER_TASKS"));
    System.exit(0);
  }

  /** Tez's runtime takes a second to load, and a container pays that once. Spillway stays cold. */
  private static void loadTez() throws Exception {
    try (TezEdge edge = new TezEdge(Text.class, Text.class).set("io.sort.mb", 1)) {
      edge.produce(TezEdge.STOCK_OUTPUT, writer -> writer.write(new Text("k"), new Text("v")));
      consume(edge, TezEdge.STOCK_INPUT, 0);
    }
  }

  private static TezTask consume(TezEdge edge, String inputClass, int partition) throws Exception {
    try (TezTask task = edge.consumer(inputClass)) {
      read(edge.fetch(task, "from", partition).getIterator());
      task.succeed();
      return task;
    }
  }

  private static void read(TezRawKeyValueIterator records) throws IOException {
    long keySum = keys;
    long valueSum = values;
    while (records.next()) {
      DataInputBuffer key = records.getKey();
      keySum = 31 * keySum + key.getData()[key.getLength() - 1];
      DataInputBuffer value = records.getValue();
      valueSum += value.getData()[value.getLength() - 1];
    }
    keys = keySum;
    values = valueSum;
  }
}
