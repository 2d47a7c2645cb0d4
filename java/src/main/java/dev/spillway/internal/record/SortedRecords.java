package dev.spillway.internal.record;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;

/** Serialized records in order. A buffer is valid until the next record. */
public interface SortedRecords {
  boolean next() throws IOException;

  DataInputBuffer key() throws IOException;

  DataInputBuffer value() throws IOException;
}
