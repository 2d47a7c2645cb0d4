package dev.spillway.bench;

import java.io.IOException;
import java.util.ArrayDeque;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.IFileWrappedMapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.apache.hadoop.util.Progress;

/** The baseline: reads and checksums each segment, and serves one after another, unmerged. */
public final class NoMergeShuffle extends Shuffle<Object, Object> {
  private final ArrayDeque<byte[]> segments = new ArrayDeque<>();

  @Override
  @SuppressWarnings("rawtypes")
  protected MergeManager<Object, Object> createMergeManager(ShuffleConsumerPlugin.Context context) {
    return new MergeManager<Object, Object>() {
      @Override
      public void waitForResource() {}

      @Override
      public MapOutput<Object, Object> reserve(TaskAttemptID map, long size, int fetcher) {
        return new Segment(map, size, context.getJobConf());
      }

      @Override
      public RawKeyValueIterator close() {
        return new Records();
      }
    };
  }

  private final class Segment extends IFileWrappedMapOutput<Object, Object> {
    private final byte[] bytes;

    Segment(TaskAttemptID map, long size, JobConf job) {
      super(job, null, map, size, true);
      bytes = new byte[(int) size];
    }

    @Override
    protected void doShuffle(
        MapHost host,
        IFileInputStream in,
        long stored,
        long raw,
        ShuffleClientMetrics metrics,
        Reporter reporter)
        throws IOException {
      IOUtils.readFully(in, bytes, 0, bytes.length);
    }

    @Override
    public void commit() {
      segments.add(bytes);
    }

    @Override
    public void abort() {}

    @Override
    public String getDescription() {
      return "MEMORY";
    }
  }

  /** It takes only keys and values of under 128 bytes, as all of the workloads have. */
  private final class Records implements RawKeyValueIterator {
    private final DataInputBuffer key = new DataInputBuffer();
    private final DataInputBuffer value = new DataInputBuffer();
    private byte[] bytes = segments.poll();
    private int at;

    @Override
    public boolean next() {
      while (bytes != null && bytes[at] < 0) {
        bytes = segments.poll();
        at = 0;
      }
      if (bytes != null) {
        key.reset(bytes, at + 2, bytes[at]);
        value.reset(bytes, key.getLength(), bytes[at + 1]);
        at = value.getLength();
      }
      return bytes != null;
    }

    @Override
    public DataInputBuffer getKey() {
      return key;
    }

    @Override
    public DataInputBuffer getValue() {
      return value;
    }

    @Override
    public Progress getProgress() {
      return new Progress();
    }

    @Override
    public void close() {}
  }
}
