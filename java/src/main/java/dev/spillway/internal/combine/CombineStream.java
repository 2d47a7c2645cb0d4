package dev.spillway.internal.combine;

import dev.spillway.internal.record.RecordBatch;
import dev.spillway.internal.record.RecordInput;
import dev.spillway.internal.record.RecordTypes;
import dev.spillway.internal.task.TaskContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.Progressable;

/**
 * A combiner's input and output, which cross to native code in batches. Streaming's combiner writes
 * from a second thread, so native calls take this object's lock.
 */
public final class CombineStream<K, V> extends RecordWriter<K, V>
    implements RawKeyValueIterator, OutputCollector<K, V>, RecordInput.Chunks {
  /** The native calls on a running combiner's stream, which {@code src/host.rs} explains. */
  public interface Calls {
    ByteBuffer pull(long stream) throws IOException;

    void push(long stream, byte[] records, int length) throws IOException;

    /** Sends a part of a large record. */
    void stage(long stream, boolean isFirst, byte[] bytes, int offset, int length)
        throws IOException;

    void pushStaged(long stream, int keyLength) throws IOException;
  }

  private final RecordTypes types;
  private final Progressable reporter;
  private final Counter outputRecords;
  private final Calls calls;

  final RecordInput input;

  /**
   * A serialization may tie its objects to a thread, so each thread that combines makes its own.
   */
  private RecordBatch<K, V> output;

  private Thread outputThread;

  /** A native pointer, valid only while {@code TaskHost.combine} runs; else 0. */
  private long nativeStream;

  /** What a native call threw. The combiner may have caught it, or Hadoop wrapped it. */
  private Throwable failure;

  CombineStream(RecordTypes types, boolean isOldApi, TaskContext task, Calls calls) {
    this.types = types;
    this.calls = calls;
    reporter = task.reporter;
    outputRecords = task.counter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    input = new RecordInput(this, isOldApi, isOldApi);
  }

  synchronized void attach(long stream) throws IOException {
    if (outputThread != Thread.currentThread()) {
      output = RecordBatch.ofOnePartition(types, new Output());
      outputThread = Thread.currentThread();
    }
    nativeStream = stream;
  }

  /** Throws the first failure of a native call, if there was one. */
  synchronized void detach() throws IOException {
    nativeStream = 0;
    input.clear();
    rethrowFailure();
  }

  private void rethrowFailure() throws IOException {
    if (failure instanceof IOException) {
      throw (IOException) failure;
    } else if (failure instanceof RuntimeException) {
      throw (RuntimeException) failure;
    } else if (failure != null) {
      throw (Error) failure;
    }
  }

  private long attached() throws IOException {
    rethrowFailure();
    if (nativeStream == 0) {
      throw new IOException("Spillway: the combiner is in use after its partition has ended");
    }
    return nativeStream;
  }

  @Override
  public ByteBuffer pull() throws IOException {
    try {
      return calls.pull(attached());
    } catch (IOException | RuntimeException | Error thrown) {
      failure = thrown;
      throw thrown;
    }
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
    return null;
  }

  @Override
  public synchronized void collect(K outKey, V outValue) throws IOException {
    attached();
    reporter.progress();
    requireClass("key", outKey, types.keyClass);
    requireClass("value", outValue, types.valueClass);
    output.add(outKey, outValue, 0);
    TaskContext.add(outputRecords, 1);
  }

  /** With stock's message. */
  private static void requireClass(String role, Object object, Class<?> expected)
      throws IOException {
    if (object.getClass() != expected) {
      throw new IOException(
          "wrong " + role + " class: " + object.getClass() + " is not " + expected);
    }
  }

  @Override
  public void write(K outKey, V outValue) throws IOException {
    collect(outKey, outValue);
  }

  synchronized void pushOutput() throws IOException {
    output.send();
  }

  @Override
  public void close() {}

  @Override
  public void close(TaskAttemptContext context) {}

  /** It is called under the stream's lock. */
  private final class Output implements RecordBatch.Destination {
    private boolean isFirstPart;

    @Override
    public void send(byte[] records, int length) throws IOException {
      try {
        calls.push(attached(), records, length);
      } catch (IOException | RuntimeException | Error thrown) {
        failure = thrown;
        throw thrown;
      }
    }

    @Override
    public void begin() {
      isFirstPart = true;
    }

    /** A failure here loses nothing but the record, which is rejected. */
    @Override
    public void append(byte[] bytes, int offset, int length) throws IOException {
      calls.stage(attached(), isFirstPart, bytes, offset, length);
      isFirstPart = false;
    }

    @Override
    public void end(int partition, int keyLength) throws IOException {
      try {
        calls.pushStaged(attached(), keyLength);
      } catch (IOException | RuntimeException | Error thrown) {
        failure = thrown;
        throw thrown;
      }
    }
  }
}
