package dev.spillway.bench;

import dev.spillway.rig.CellKey;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.MapOutputCollector;

/** The cells of a bulk load into a table like Accumulo's, partitioned by row. */
final class Cells extends Workload {
  private static final int PARTS = 4;
  private static final String[] VISIBILITIES = {"", "", "public", "staff&audit"};

  Cells() {
    super(3_000_000, 16, CellKey.class, LongWritable.class);
  }

  @Override
  Input generate(SplittableRandom random) {
    Vocabulary rows = new Vocabulary(100_000, random);
    Vocabulary families = new Vocabulary(5, random);
    Vocabulary qualifiers = new Vocabulary(1000, random);
    Input input = new Input(records, PARTS, 1);
    for (int record = 0; record < records; record++) {
      input.add(rows.uniform(random));
      input.hashPartition(record, partitions);
      input.add(families.uniform(random));
      input.add(qualifiers.zipf(random));
      input.add(VISIBILITIES[random.nextInt(VISIBILITIES.length)]);
      input.numbers[record] = 1_700_000_000_000L + random.nextLong(30_000_000_000L);
    }
    return input;
  }

  @Override
  void feed(Input input, MapOutputCollector<Object, Object> collector)
      throws IOException, InterruptedException {
    CellKey key = new CellKey();
    LongWritable value = new LongWritable();
    for (int record = 0; record < records; record++) {
      for (int part = 0, string = PARTS * record; part < PARTS; part++, string++) {
        key.parts[part] =
            Arrays.copyOfRange(input.bytes, input.starts[string], input.starts[string + 1]);
      }
      key.timestamp = input.numbers[record];
      key.isDeleted = key.timestamp % 100 == 0;
      value.set(record);
      collector.collect(key, value, input.partitions[record]);
    }
  }
}
