package dev.spillway;

import dev.spillway.internal.mapreduce.NativeCollector;
import java.io.IOException;
import org.apache.hadoop.mapred.MapOutputCollector;

/**
 * Buffers, sorts, spills and merges a map task's output in native code. Name this class in {@code
 * mapreduce.job.map.output.collector.class}.
 *
 * <p>A task that cannot run natively runs on Hadoop's own collector, unless {@code
 * spillway.fallback} is false.
 *
 * @param <K> the map output key
 * @param <V> the map output value
 */
public class SpillwayCollector<K, V> implements MapOutputCollector<K, V> {
  private MapOutputCollector<K, V> delegate;

  /** Hadoop makes one for each map task, and then calls {@link #init}. */
  public SpillwayCollector() {}

  @Override
  public void init(Context context) throws IOException, ClassNotFoundException {
    delegate = NativeCollector.open(context);
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException, InterruptedException {
    delegate.collect(key, value, partition);
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    delegate.flush();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (delegate != null) {
      delegate.close();
    }
  }
}
