package dev.spillway.internal.record;

import org.apache.hadoop.io.DataInputBuffer;
import java.io.IOException;

/** Serialized records in order. A buffer is valid until the next record. */
public interface SortedRecords {
  boolean next() throws IOException;

  DataInputBuffer key() throws IOException;

  DataInputBuffer value() throws IOException;
}
