package dev.spillway;

import dev.spillway.internal.mapreduce.NativeMergeManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/**
 * Checks, decompresses, spills and merges a reduce task's input in native code, with Hadoop's own
 * fetchers. Name this class in {@code mapreduce.job.reduce.shuffle.consumer.plugin.class}.
 *
 * <p>A task that cannot run natively runs on Hadoop's own merge, unless {@code spillway.fallback}
 * is false.
 *
 * @param <K> the map output key
 * @param <V> the map output value
 */
public class SpillwayShuffle<K, V> extends Shuffle<K, V> {
  /** Null if the task has fallen back. */
  private NativeMergeManager<K, V> manager;

  /** Hadoop makes one for each reduce task, and then calls {@link #init}. */
  public SpillwayShuffle() {}

  @Override
  @SuppressWarnings("rawtypes")
  protected MergeManager<K, V> createMergeManager(ShuffleConsumerPlugin.Context context) {
    try {
      manager = NativeMergeManager.open(context);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure.getMessage(), failure);
    }
    return manager != null ? manager : super.createMergeManager(context);
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    try {
      return super.run();
    } catch (Throwable failure) {
      // Hadoop closes the plug-in only after a reducer that has succeeded.
      close();
      throw failure;
    }
  }

  @Override
  public void close() {
    if (manager != null) {
      manager.release();
    }
  }
}
