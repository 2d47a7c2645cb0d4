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
  private final ByteSink input = new ByteSink(0);
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();

  /**
   * Null for the new API. The old one takes a record's end for its length, so a deserializer sees
   * too many bytes unless the key and the value each start an array.
   */
  private final ByteSink ownKey;

  private final ByteSink ownValue;

  /**
   * A serialization may tie its objects to a thread, so each thread that combines makes its own.
   */
  private RecordBatch<K, V> output;

  private Thread outputThread;

  /** A native pointer, valid only while {@code TaskHost.combine} runs; else 0. */
  private long nativeStream;

  /** What a native call threw. The combiner may have caught it, or Hadoop wrapped it. */
  private Throwable failure;

  private int position;

  /** Where the current key lies in {@link #bytes}. */
  int keyStart;

  int keyLength;

  /** Where the current value lies. A large one has an array of its own. */
  byte[] valueBytes;

  int valueStart;
  int valueLength;

  CombineStream(RecordTypes types, boolean isOldApi, TaskContext task) {
    this.types = types;
    reporter = task.reporter;
    outputRecords = task.counter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    ownKey = isOldApi ? new ByteSink(KeyWindow.PADDING) : null;
    ownValue = isOldApi ? new ByteSink(KeyWindow.PADDING) : null;
  }

  synchronized void attach(long stream) throws IOException {
    if (outputThread != Thread.currentThread()) {
      output = RecordBatch.ofOnePartition(types, new Output());
      outputThread = Thread.currentThread();
    }
    nativeStream = stream;
    input.clear();
    position = 0;
  }

  /** Throws the first failure of a native call, if there was one. */
  synchronized void detach() throws IOException {
    nativeStream = 0;
    valueBytes = null;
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
    position += keyLength;
    if (valueLength > input.length - position) {
      pullLargeValue();
    } else {
      valueBytes = input.bytes;
      valueStart = position;
      position += valueLength;
    }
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

  private synchronized ByteBuffer pull() throws IOException {
    try {
      return Native.pull(attached());
    } catch (IOException | RuntimeException | Error thrown) {
      failure = thrown;
      throw thrown;
    }
  }

  private synchronized boolean pullInput() throws IOException {
    ByteBuffer records = pull();
    if (records == null) {
      return false;
    }
    input.clear();
    input.claim(records.remaining() + KeyWindow.PADDING);
    input.length = records.remaining();
    records.get(input.bytes, 0, input.length);
    position = 0;
    return true;
  }

  /** Its parts follow its key, each alone. */
  private synchronized void pullLargeValue() throws IOException {
    // Lets the last large value be collected first.
    valueBytes = input.bytes;
    value.reset(valueBytes, 0);
    valueBytes = new byte[valueLength];
    valueStart = 0;
    for (ByteBuffer whole = ByteBuffer.wrap(valueBytes); whole.hasRemaining(); ) {
      whole.put(pull());
    }
  }

  @Override
  public DataInputBuffer getKey() throws IOException {
    return show(key, input.bytes, keyStart, keyLength, ownKey);
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    return show(value, valueBytes, valueStart, valueLength, ownValue);
  }

  private static DataInputBuffer show(
      DataInputBuffer shown, byte[] bytes, int start, int length, ByteSink own) throws IOException {
    if (own == null || start == 0) {
      shown.reset(bytes, start, length);
    } else {
      own.clear();
      own.write(bytes, start, length);
      shown.reset(own.bytes, length);
    }
    return shown;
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
        Native.push(attached(), records, length);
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
      Native.stageCombined(attached(), isFirstPart, bytes, offset, length);
      isFirstPart = false;
    }

    @Override
    public void end(int partition, int keyLength) throws IOException {
      try {
        Native.pushStaged(attached(), keyLength);
      } catch (IOException | RuntimeException | Error thrown) {
        failure = thrown;
        throw thrown;
      }
    }
  }
}
