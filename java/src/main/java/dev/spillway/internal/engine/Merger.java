package dev.spillway.internal.engine;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.StreamCorruptedException;

/** A native merge of fetched segments. {@code src/merger/mod.rs} explains its calls. */
public final class Merger {
  /** No segment has this number. */
  public static final long NO_SEGMENT = 0;

  private final JavaSide java;
  private final long handle;
  private MergedRecords records;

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

  /**
   * For a framework that stores its segments itself: waits for room, and returns whether a segment
   * goes to the heap and not to a file. Its array is then adopted or forgotten.
   */
  public boolean expectInHeap(long size) throws IOException {
    while (!Thread.currentThread().isInterrupted()) {
      int place = Native.expect(handle, size);
      if (place >= 0) {
        return place > 0;
      }
    }
    throw new InterruptedIOException("Spillway: interrupted while waiting for a merge");
  }

  public void forget(long size) {
    Native.forget(handle, size);
  }

  /** Takes a complete segment into the merge, unless that has been closed. */
  public void adopt(int map, byte[] segment) {
    Native.adoptArray(handle, map, segment);
  }

  /** The same for a part of a file, which is deleted in the end unless it {@code isKept}. */
  public void adopt(int map, File file, long start, long length, boolean isKept) {
    Native.adoptFile(handle, map, file.getPath(), start, length, isKept);
  }

  /** Merges the committed segments. {@link RecordInput} explains the arguments. */
  public MergedRecords merge(boolean keysStartArrays, boolean valuesStartArrays)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!Native.awaitEarlyMerges(handle)) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    MergedRecords merged = new MergedRecords(handle, java, keysStartArrays, valuesStartArrays);
    // A close on another thread either finds the records, or is over before they are read.
    synchronized (this) {
      records = merged;
    }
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
