package dev.spillway.internal.engine;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The native library's entry points, defined in {@code src/bridge}. Load it first. */
final class Native {
  private Native() {}

  static native String stamp();

  /** Runs a worker until its task is closed. */
  static native void work(long worker);

  /** Returns a task's handle. After {@link #close}, calls with it throw. */
  static native long open(NativeConfig config, JavaSide java) throws IOException;

  /** Returns false, and takes nothing, if this thread is interrupted while it waits for a spill. */
  static native boolean collect(long handle, byte[] batch, int length) throws IOException;

  /** Starts a large record, which {@link #stage} lengthens. Returns as {@link #collect} does. */
  static native boolean beginLarge(long handle) throws IOException;

  static native void stage(long handle, byte[] bytes, int offset, int length) throws IOException;

  static native void collectStaged(long handle, int partition, int keyLength) throws IOException;

  /** Returns the size of {@code file.out}. */
  static native long flush(long handle) throws IOException;

  static native void close(long handle);

  /** Returns a reduce task's handle. {@link Merger} explains the calls that take it. */
  static native long openShuffle(NativeConfig config, JavaSide java) throws IOException;

  static native long reserve(long shuffle, long size) throws IOException;

  static native boolean awaitRoom(long shuffle);

  static native void fetch(
      long shuffle,
      long segment,
      int map,
      long storedLength,
      long rawLength,
      SegmentInput input,
      byte[] array)
      throws IOException;

  static native void commit(long shuffle, long segment) throws IOException;

  static native void abort(long shuffle, long segment);

  /** Returns 1 for the heap, 0 for the disk, and -1 if the memory is full. */
  static native int expect(long shuffle, long size) throws IOException;

  static native void forget(long shuffle, long size);

  static native void adoptArray(long shuffle, int map, byte[] array);

  static native void adoptFile(
      long shuffle, int map, String path, long start, long length, boolean isKept);

  static native boolean awaitEarlyMerges(long shuffle) throws IOException;

  static native long beginMerge(long shuffle) throws IOException;

  /**
   * Returns bytes for the reducer, valid until the next call or the close, or null after the last.
   */
  static native ByteBuffer nextMerged(long shuffle) throws IOException;

  static native void closeShuffle(long shuffle);

  /** Returns bytes for the combiner, valid until the next call, or null after the last. */
  static native ByteBuffer pull(long stream) throws IOException;

  static native void push(long stream, byte[] records, int length) throws IOException;

  static native void stageCombined(
      long stream, boolean isFirst, byte[] bytes, int offset, int length) throws IOException;

  static native void pushStaged(long stream, int keyLength) throws IOException;
}
