package dev.spillway;

import java.io.IOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * The job's limit on spill files. Spillway's spills are smaller than stock's, so it fails only a
 * task that has also collected more than stock fits in that many.
 */
final class SpillLimit {
  private static final int STOCK_BYTES_PER_RECORD = 16;

  private final int limit;
  private final double stockSpillBytes;
  private final Counter records;
  private final Counter bytes;

  SpillLimit(Settings settings, TaskContext task) {
    limit = settings.spillLimit;
    stockSpillBytes = (double) (settings.sortMb << 20) * settings.spillShare;
    records = task.counter(TaskCounter.MAP_OUTPUT_RECORDS);
    bytes = task.counter(TaskCounter.MAP_OUTPUT_BYTES);
  }

  /** Throws with stock's message. */
  void check(int spillFiles) throws IOException {
    long collected = bytes.getValue() + STOCK_BYTES_PER_RECORD * records.getValue();
    if (limit >= 0 && spillFiles > limit && collected > limit * stockSpillBytes) {
      throw new IOException(
          String.format(
              "Too many spill files got created, control it with %s, current value: %d, current"
                  + " spill count: %d",
              Settings.SPILL_LIMIT, limit, spillFiles));
    }
  }
}
