package dev.spillway.tez;

import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.util.ArrayList;
import java.util.List;
import org.apache.tez.runtime.library.api.KeyValuesReader;

/** What a consumer has read: a line for each group, whatever the order of its values. */
final class Groups {
  final List<String> lines = new ArrayList<>();
  final TezTask task;

  Groups(TezEdge edge, String inputClass, int partition) throws Exception {
    try (TezTask consumer = edge.consumer(inputClass)) {
      task = consumer;
      read(edge.fetch(task, "from", partition).getReader());
      task.succeed();
    }
  }

  private void read(KeyValuesReader reader) throws Exception {
    while (reader.next()) {
      int key = reader.getCurrentKey().hashCode();
      long count = 0;
      long sum = 0;
      for (Object value : reader.getCurrentValues()) {
        count++;
        sum += value.hashCode();
      }
      lines.add(key + ": " + count + " values, " + sum);
    }
  }
}
