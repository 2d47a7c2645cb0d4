package dev.spillway.internal.engine;

import dev.spillway.internal.record.RecordInput;
import java.io.IOException;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;

/** The reducer's input. It frees the native side after its last record, a failure, or its close. */
public final class MergedRecords implements RecordInput.Chunks {
  public final RecordInput input;

  private final long handle;
  private final JavaSide java;
  private final long size;
  private final Thread watcher;
  private long pulled;
  private boolean isClosed;
  private boolean hasEnded;

  MergedRecords(long handle, JavaSide java, boolean keysStartArrays, boolean valuesStartArrays)
      throws IOException {
    this.handle = handle;
    this.java = java;
    input = new RecordInput(this, keysStartArrays, valuesStartArrays);
    size = Native.beginMerge(handle);
    watcher = new Watcher(this);
    watcher.start();
  }

  @Override
  public ByteBuffer pull() throws IOException {
    if (hasEnded) {
      return null;
    }
    ByteBuffer bytes = null;
    try {
      long start = System.nanoTime();
      bytes = Native.nextMerged(handle);
      java.monitor.times.waitedSince(start);
      hasEnded = bytes == null;
    } finally {
      if (bytes == null) {
        close();
      }
    }
    pulled += hasEnded ? 0 : bytes.remaining();
    return bytes;
  }

  public boolean hasEnded() {
    return hasEnded;
  }

  /** How much has been read, from 0 to 1. */
  public float shareRead() {
    return hasEnded ? 1 : Math.min(1, (float) (pulled - input.unread()) / Math.max(1, size));
  }

  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      Native.closeShuffle(handle);
      watcher.interrupt();
      java.workers.stop();
    }
  }

  /**
   * Nobody closes the input of a reducer that throws, so this frees the native side once the input
   * is garbage. That matters where the JVM lives on.
   */
  private static final class Watcher extends Thread {
    private final long handle;
    private final ReferenceQueue<MergedRecords> abandoned = new ReferenceQueue<>();
    private final WeakReference<MergedRecords> records;

    Watcher(MergedRecords records) {
      super("spillway-watcher");
      handle = records.handle;
      this.records = new WeakReference<>(records, abandoned);
      setDaemon(true);
    }

    @Override
    public void run() {
      try {
        if (abandoned.remove() == records) {
          Native.closeShuffle(handle);
        }
      } catch (InterruptedException closed) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
