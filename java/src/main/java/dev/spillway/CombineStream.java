package dev.spillway;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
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
final class CombineStream<K, V> extends RecordWriter<K, V>
    implements RawKeyValueIterator, OutputCollector<K, V> {
  private final RecordTypes types;
  private final Progressable reporter;
  private final Counter outputRecords;
  private final RecordBatch<K, V> output;
  private final ByteSink input = new ByteSink(0);
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();

  /** A native pointer, valid only while {@code TaskHost.combine} runs; else 0. */
  private long nativeStream;

  /** What a native call threw. The combiner may have caught it, or Hadoop wrapped it. */
  private Throwable failure;

  private int position;

  /** Where the current record lies in {@link #bytes}. Its value follows its key. */
  int keyStart;

  int keyLength;
  int valueLength;

  CombineStream(RecordTypes types, TaskContext task) throws IOException {
    this.types = types;
    reporter = task.reporter;
    outputRecords = task.counter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    output = RecordBatch.ofOnePartition(types);
  }

  synchronized void attach(long stream) {
    nativeStream = stream;
    input.clear();
    position = 0;
  }

  /** Throws the first failure of a native call, if there was one. */
  synchronized void detach() throws IOException {
    nativeStream = 0;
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
  public boolean next() throws IOException {
    if (position == input.length && !pullInput()) {
      return false;
    }
    keyLength = readLength();
    valueLength = readLength();
    keyStart = position;
    position += keyLength + valueLength;
    return true;
  }

  byte[] bytes() {
    return input.bytes;
  }

  boolean hasKey(ByteSink expected) {
    return expected.holds(input, keyStart, keyLength);
  }

  private int readLength() throws IOException {
    int start = position++;
    byte first = input.bytes[start];
    if (first >= 0) {
      return first;
    }
    position = start + WritableUtils.decodeVIntSize(first);
    return WritableComparator.readVInt(input.bytes, start);
  }

  private synchronized boolean pullInput() throws IOException {
    try {
      ByteBuffer records = Native.pull(attached());
      if (records == null) {
        return false;
      }
      input.clear();
      input.claim(records.remaining());
      records.get(input.bytes, 0, input.length);
      position = 0;
      return true;
    } catch (IOException | RuntimeException | Error thrown) {
      failure = thrown;
      throw thrown;
    }
  }

  @Override
  public DataInputBuffer getKey() {
    key.reset(input.bytes, keyStart, keyLength);
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    value.reset(input.bytes, keyStart + keyLength, valueLength);
    return value;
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
    if (output.isFull()) {
      pushOutput();
    }
  }

  /** With stock's message. */
  private static void requireClass(String role, Object field, Class<?> expected)
      throws IOException {
    if (field.getClass() != expected) {
      throw new IOException(
          "wrong " + role + " class: " + field.getClass() + " is not " + expected);
    }
  }

  @Override
  public void write(K outKey, V outValue) throws IOException {
    collect(outKey, outValue);
  }

  synchronized void pushOutput() throws IOException {
    try {
      Native.push(attached(), output.array(), output.length());
    } catch (IOException | RuntimeException | Error thrown) {
      failure = thrown;
      throw thrown;
    }
    outputRecords.increment(output.records());
    output.clear();
  }

  @Override
  public void close() {}

  @Override
  public void close(TaskAttemptContext context) {}
}
