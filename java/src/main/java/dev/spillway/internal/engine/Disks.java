package dev.spillway.internal.engine;

import java.io.IOException;

/** Where the framework wants a task's files. Several threads may ask at once. */
public interface Disks {
  /** Where to create the spill {@code number}, of about {@code size} bytes. */
  String spillPath(int number, long size) throws IOException;

  /** Where to create the output, and after that its index. */
  String outputPath(boolean isIndex, long size) throws IOException;

  /** How many spills it has placed. */
  int spills();
}
