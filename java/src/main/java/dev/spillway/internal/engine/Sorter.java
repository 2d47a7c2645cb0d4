package dev.spillway.internal.engine;

import dev.spillway.internal.record.RecordBatch;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import java.io.InterruptedIOException;

/** Serializes records into batches for the native sorter. A framework's subclass counts them. */
public abstract class Sorter<K, V> {
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final int partitions;
  private final RecordBatch<K, V> batch;
  private final JavaSide java;
  private final TaskMonitor monitor;
  private final long handle;
  private final CollectLock lock = new CollectLock();

  private volatile boolean closed;
  private boolean flushed;
  private Throwable failure;

  protected Sorter(RecordTypes types, NativeConfig config, MemoryPlan memory, JavaSide java)
      throws IOException {
    keyClass = types.keyClass;
    valueClass = types.valueClass;
    partitions = config.partitions;
    batch = RecordBatch.withPartitions(types, new Intake());
    this.java = java;
    monitor = java.monitor;
    config.memoryMb = memory.bufferMb;
    config.borrows = memory.borrows;
    handle = Native.open(config, java);
  }

  /** Hears of each record that is taken, under the sorter's lock. */
  protected abstract void countRecord(int size);

  /** Hears of the output once it is written, and of where the time has gone. */
  protected abstract void countOutput(long size, String summary);

  /** Any number of threads may add records. */
  protected final void add(K key, V value, int partition) throws IOException {
    if (key.getClass() != keyClass) {
      throw typeMismatch("key", keyClass, key);
    }
    if (value.getClass() != valueClass) {
      throw typeMismatch("value", valueClass, value);
    }
    if (partition < 0 || partition >= partitions) {
      throw new IOException("Illegal partition for " + key + " (" + partition + ")");
    }
    lock.lock();
    try {
      if (closed) {
        throw closedException();
      }
      countRecord(batch.add(key, value, partition));
    } finally {
      lock.unlock();
    }
  }

  private static IOException typeMismatch(String role, Class<?> expected, Object received) {
    return new IOException(
        String.format(
            "Type mismatch in %s from map: expected %s, received %s",
            role, expected.getName(), received.getClass().getName()));
  }

  private IOException closedException() {
    return failure == null
        ? new IOException("Spillway: the collector is closed")
        : new IOException("Spillway: the collector has failed: " + failure, failure);
  }

  /** Writes the output, and closes the sorter. */
  public final void flush() throws IOException {
    lock.lock();
    try {
      if (!flushed) {
        writeOutput();
      }
    } finally {
      lock.unlock();
    }
  }

  private void writeOutput() throws IOException {
    if (closed) {
      throw closedException();
    }
    long size;
    try {
      batch.send();
      monitor.heedInterrupts();
      long start = System.nanoTime();
      size = Native.flush(handle);
      monitor.times.waitedSince(start);
    } catch (Throwable fatal) {
      fail(fatal);
      throw fatal;
    }
    flushed = true;
    close();
    countOutput(size, java.summary());
  }

  /** Frees everything now: after an exception from {@code flush}, {@code close} may never come. */
  private void fail(Throwable fatal) {
    failure = fatal;
    close();
  }

  /** Takes no lock, so that another thread can end a {@code collect} or {@code flush}. */
  public final void close() {
    closed = true;
    monitor.cancel();
    Native.close(handle);
    java.workers.stop();
  }

  /** A failure in native code ends the task. An interrupt, as in stock, only rejects one record. */
  private final class Intake implements RecordBatch.Destination {
    @Override
    public void send(byte[] records, int length) throws IOException {
      boolean isTaken;
      try {
        long start = System.nanoTime();
        isTaken = Native.collect(handle, records, length);
        monitor.times.waitedSince(start);
      } catch (Throwable fatal) {
        fail(fatal);
        throw fatal;
      }
      requireTaken(isTaken);
    }

    @Override
    public void begin() throws IOException {
      boolean isTaken;
      try {
        long start = System.nanoTime();
        isTaken = Native.beginLarge(handle);
        monitor.times.waitedSince(start);
      } catch (Throwable fatal) {
        fail(fatal);
        throw fatal;
      }
      requireTaken(isTaken);
    }

    @Override
    public void append(byte[] bytes, int offset, int length) throws IOException {
      Native.stage(handle, bytes, offset, length);
    }

    @Override
    public void end(int partition, int keyLength) throws IOException {
      try {
        Native.collectStaged(handle, partition, keyLength);
      } catch (Throwable fatal) {
        fail(fatal);
        throw fatal;
      }
    }

    private void requireTaken(boolean isTaken) throws IOException {
      if (!isTaken) {
        // Stock's wait clears the flag too.
        throw Thread.interrupted()
            ? new InterruptedIOException("Spillway: interrupted while waiting for a spill")
            : closedException();
      }
    }
  }
}
