package dev.spillway;

import dev.spillway.internal.plan.MemoryPlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.record.RecordBatch;
import dev.spillway.internal.task.ProgressFlag;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serializes records into batches for the native collector. */
final class NativeCollector<K, V> implements MapOutputCollector<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(TaskContext.MAP_LOG);

  private final TaskContext task;
  private final ProgressFlag reporter;
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final int partitions;
  private final RecordBatch<K, V> batch;
  private final Counter outputRecords;
  private final Counter outputBytes;
  private final TaskHost host;
  private final long handle;
  private final CollectLock lock = new CollectLock();

  private volatile boolean closed;
  private boolean flushed;
  private Throwable failure;

  NativeCollector(TaskPlan plan, MemoryPlan memory, TaskContext task) throws IOException {
    this.task = task;
    reporter = new ProgressFlag(task.reporter);
    keyClass = plan.types.keyClass;
    valueClass = plan.types.valueClass;
    partitions = plan.settings.partitions;
    batch = RecordBatch.withPartitions(plan.types, new Intake());
    outputRecords = task.counter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = task.counter(TaskCounter.MAP_OUTPUT_BYTES);
    host = new TaskHost(plan, task);
    handle = Native.open(new NativeConfig(plan, memory.bufferMb, memory.borrows), host);
  }

  @Override
  public void init(Context context) {
    throw new UnsupportedOperationException("the constructor has done it");
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException {
    reporter.progress();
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
      int size = batch.add(key, value, partition);
      TaskContext.add(outputBytes, size);
      TaskContext.add(outputRecords, 1);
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

  @Override
  public void flush() throws IOException {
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
      host.heedInterrupts();
      long start = System.nanoTime();
      size = Native.flush(handle);
      host.times.waitedSince(start);
    } catch (Throwable fatal) {
      fail(fatal);
      throw fatal;
    }
    flushed = true;
    close();
    task.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).increment(size);
    task.sortPhase.complete();
    LOG.info(
        "Spillway collected {} records, and wrote an output of {} bytes: {}",
        outputRecords.getValue(),
        size,
        host.summary());
  }

  /** Frees everything now: after an exception from {@code flush}, {@code close} may never come. */
  private void fail(Throwable fatal) {
    failure = fatal;
    close();
  }

  /** Takes no lock, so that another thread can end a {@code collect} or {@code flush}. */
  @Override
  public void close() {
    closed = true;
    host.cancel();
    Native.close(handle);
    host.workers.stop();
  }

  /** A failure in native code ends the task. An interrupt, as in stock, only rejects one record. */
  private final class Intake implements RecordBatch.Destination {
    @Override
    public void send(byte[] records, int length) throws IOException {
      boolean isTaken;
      try {
        long start = System.nanoTime();
        isTaken = Native.collect(handle, records, length);
        host.publishBytes();
        host.times.waitedSince(start);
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
        host.publishBytes();
        host.times.waitedSince(start);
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
