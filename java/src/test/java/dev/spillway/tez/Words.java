package dev.spillway.tez;

import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.tez.runtime.library.api.KeyValuesReader;

/** A word count over one edge, with the totals that its consumer must find. */
final class Words {
  final Map<String, Integer> expected = new TreeMap<>();

  private final Random random = new Random(1);

  static TezEdge edge() throws IOException {
    return new TezEdge(Text.class, IntWritable.class).set("io.sort.mb", 1);
  }

  TezEdge.Producer next(int records, int distinct) {
    return writer -> {
      for (int record = 0; record < records; record++) {
        String word = "word number " + random.nextInt(distinct);
        int count = random.nextInt(100);
        expected.merge(word, count, Integer::sum);
        writer.write(new Text(word), new IntWritable(count));
      }
    };
  }

  /** Runs {@code task} to its end, over the first partition. */
  static Map<String, Integer> totals(TezEdge edge, TezTask task) throws Exception {
    Map<String, Integer> totals = new TreeMap<>();
    KeyValuesReader reader = edge.fetch(task, "from", 0).getReader();
    while (reader.next()) {
      int total = 0;
      for (Object count : reader.getCurrentValues()) {
        total += ((IntWritable) count).get();
      }
      // A word that comes in two groups gets a wrong total.
      totals.put(reader.getCurrentKey().toString(), total);
    }
    task.succeed();
    return totals;
  }
}
