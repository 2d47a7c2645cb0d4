package dev.spillway.internal.engine;

import java.io.IOException;
import java.io.StreamCorruptedException;

/** A native merge of fetched segments. {@code src/merger/mod.rs} explains its calls. */
public final class Merger {
  /** No segment has this number. */
  public static final long NO_SEGMENT = 0;

  private final JavaSide java;
  private final long handle;
  private volatile MergedRecords records;

  public Merger(NativeConfig config, JavaSide java) throws IOException {
    this.java = java;
    config.borrows = MemoryPlan.isInContainer();
    handle = Native.openShuffle(config, java);
  }

  /** Waits a short while, and returns whether a segment may be reserved. */
  public boolean awaitRoom() {
    return Native.awaitRoom(handle);
  }

  /** Returns the segment's number, or {@link #NO_SEGMENT} if the memory is full. */
  public long reserve(long size) throws IOException {
    return Native.reserve(handle, size);
  }

  /** Throws a {@code StreamCorruptedException} if the segment is to blame. */
  public void fetch(long segment, int map, long rawLength, SegmentInput input) throws IOException {
    if (input.storedLength < 0 || rawLength < 0) {
      throw new StreamCorruptedException("Spillway: the map output has a negative length");
    }
    Native.fetch(handle, segment, map, input.storedLength, rawLength, input, input.array);
  }

  public void commit(long segment) throws IOException {
    Native.commit(handle, segment);
  }

  public void abort(long segment) {
    Native.abort(handle, segment);
  }

  /** Merges the committed segments. {@link RecordInput} explains the arguments. */
  public MergedRecords merge(boolean keysStartArrays, boolean valuesStartArrays)
      throws IOException {
    long start = System.nanoTime();
    MergedRecords merged = new MergedRecords(handle, java, keysStartArrays, valuesStartArrays);
    records = merged;
    java.monitor.times.waitedSince(start);
    return merged;
  }

  /**
   * Frees everything, at any time and on any number of threads. The first call after the merge has
   * begun returns where the time has gone, and any other returns null.
   */
  public synchronized String close() {
    java.monitor.cancel();
    MergedRecords merged = records;
    records = null;
    if (merged != null) {
      // This waits for the chunk that the reducer is copying.
      merged.close();
    }
    Native.closeShuffle(handle);
    java.workers.stop();
    return merged == null ? null : java.summary();
  }
}
