package dev.spillway;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The native library's entry points, defined in {@code src/bridge}. Load it first. */
final class Native {
  private Native() {}

  static native String stamp();

  /** Returns a task's handle. After {@link #close}, calls with it throw. */
  static native long open(NativeConfig config, TaskHost host) throws IOException;

  static native void collect(long handle, byte[] batch, int length) throws IOException;

  /** Returns when the task is closed. A failure comes out of {@code collect} or {@code flush}. */
  static native void runIntake(long handle);

  /** Returns and fails as {@link #runIntake} does. */
  static native void runSpills(long handle);

  /** Returns the size of {@code file.out}. */
  static native long flush(long handle) throws IOException;

  static native void close(long handle);

  /** Returns records for the combiner, valid until the next call, or null after the last. */
  static native ByteBuffer pull(long stream) throws IOException;

  static native void push(long stream, byte[] records, int length) throws IOException;
}
