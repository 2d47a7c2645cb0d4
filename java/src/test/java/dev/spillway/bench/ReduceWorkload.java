package dev.spillway.bench;

import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRConfig;

/** One reduce task: the records of a map-side workload, cut into map outputs of one partition. */
final class ReduceWorkload {
  /** The workloads whose geometric mean is the reduce side's headline. */
  static final List<String> HEADLINE =
      Arrays.asList(
          "reduce-tera", "reduce-tera-snappy", "reduce-words", "reduce-longs", "reduce-urls");

  static final Map<String, ReduceWorkload> ALL = new LinkedHashMap<>();

  private static final int USUAL_MAPS = 40;

  static {
    for (String name :
        Arrays.asList(
            "tera",
            "tera-snappy",
            "words",
            "longs",
            "urls",
            "custom-raw",
            "custom-object",
            "custom-java",
            "cell-key",
            "sized-parts",
            "large-keys")) {
      ALL.put("reduce-" + name, new ReduceWorkload(name, USUAL_MAPS));
    }
    ALL.put("reduce-small", new ReduceWorkload("small", 8));
    ALL.put("reduce-tiny-task", new ReduceWorkload("tiny-task", 4));
    ALL.put("reduce-many", new ReduceWorkload("tera", 1000));
    ALL.put("reduce-10x", new ReduceWorkload("tera-10x", USUAL_MAPS));
  }

  private final String source;
  private final int maps;

  private ReduceWorkload(String source, int maps) {
    this.source = source;
    this.maps = maps;
  }

  /** The outputs that {@code folder} has, for a reducer in the default container. */
  MapOutputs outputsIn(Path folder) {
    return new MapOutputs(
        Workloads.ALL.get(source).get().with(MRConfig.FRAMEWORK_NAME, "yarn").job(), folder);
  }

  /** Writes the map outputs, and returns the digest of their records. */
  Digest write(Path folder, SplittableRandom random) throws Exception {
    Workload workload = Workloads.ALL.get(source).get();
    Input input = workload.generate(random);
    Arrays.fill(input.partitions, 0);
    Digest digest = Digest.ofInput(workload, input);
    workload.feed(input, new Cutter(outputsIn(folder), digest.records / maps));
    return digest;
  }

  /** Gives each map task its share of the records. */
  private static final class Cutter extends NoSortCollector {
    private final MapOutputs outputs;
    private final long recordsEach;
    private MapTaskRig rig;
    private MapOutputCollector<Object, Object> collector;
    private long records;

    Cutter(MapOutputs outputs, long recordsEach) {
      this.outputs = outputs;
      this.recordsEach = recordsEach;
    }

    @Override
    public void collect(Object key, Object value, int partition) throws IOException {
      try {
        if (records % recordsEach == 0) {
          rig = new MapTaskRig(outputs.job);
          collector = rig.open(MapTaskRig.SPILLWAY);
        }
        collector.collect(key, value, partition);
        if (++records % recordsEach == 0) {
          collector.flush();
          outputs.take(rig);
          rig.close();
        }
      } catch (ClassNotFoundException | InterruptedException failure) {
        throw new IOException(failure);
      }
    }
  }
}
