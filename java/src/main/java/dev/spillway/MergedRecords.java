package dev.spillway;

import dev.spillway.internal.record.RecordInput;
import java.io.IOException;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;

/** The reducer's input. It frees the native side after its last record, a failure, or its close. */
final class MergedRecords implements RawKeyValueIterator, RecordInput.Chunks {
  private final long handle;
  private final TaskHost host;
  private final RecordInput input;
  private final Share progress = new Share();
  private final long size;
  private final Thread watcher;
  private long pulled;
  private boolean isClosed;
  private boolean hasEnded;

  MergedRecords(long handle, JobConf job, TaskHost host)
      throws IOException {
    this.handle = handle;
    this.host = host;
    boolean isOldApi = !job.getUseNewReducer();
    input =
        new RecordInput(
            this, isOldApi || job.get(MRJobConfig.GROUP_COMPARATOR_CLASS) != null, isOldApi);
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
      host.times.waitedSince(start);
      hasEnded = bytes == null;
    } finally {
      if (bytes == null) {
        close();
      }
    }
    pulled += hasEnded ? 0 : bytes.remaining();
    return bytes;
  }

  @Override
  public boolean next() throws IOException {
    return input.next();
  }

  @Override
  public DataInputBuffer getKey() throws IOException {
    return input.key();
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    return input.value();
  }

  @Override
  public Progress getProgress() {
    return progress;
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      Native.closeShuffle(handle);
      watcher.interrupt();
      host.workers.stop();
    }
  }

  /** Hadoop reads this for each record, which need not take a lock. */
  private final class Share extends Progress {
    @Override
    public float getProgress() {
      return hasEnded ? 1 : Math.min(1, (float) (pulled - input.unread()) / Math.max(1, size));
    }

    @Override
    public float get() {
      return getProgress();
    }
  }

  /**
   * Nobody closes the input of a reducer that throws, so this frees the native side once the input is
   * garbage. That matters where the JVM lives on.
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
