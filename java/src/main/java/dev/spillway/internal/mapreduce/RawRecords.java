package dev.spillway.internal.mapreduce;

import dev.spillway.internal.record.SortedRecords;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** Sorted records, as Hadoop's reducers and combiners read them. */
class RawRecords implements RawKeyValueIterator {
  private final SortedRecords input;

  RawRecords(SortedRecords input) {
    this.input = input;
  }

  @Override
  public boolean next() throws IOException {
    return input.next();
  }

  @Override
  public DataInputBuffer getKey() throws IOException {
    return input.key();
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    return input.value();
  }

  /** Hadoop asks no combiner's input for its progress. */
  @Override
  public Progress getProgress() {
    return null;
  }

  @Override
  public void close() {}
}
