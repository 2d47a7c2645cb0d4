package dev.spillway.internal.engine;

import dev.spillway.internal.record.RecordBatch;
import dev.spillway.internal.record.RecordInput;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A combiner's input and output, which cross to native code in batches. A framework's subclass runs
 * the job's code on them. Streaming's combiner writes from a second thread, so native calls take a
 * lock.
 */
public abstract class Combiner<K, V> {
  protected final RecordTypes types;
  protected final RecordInput input;

  private final Stream stream = new Stream();

  /**
   * A serialization may tie its objects to a thread, so each thread that combines makes its own.
   */
  private RecordBatch<K, V> output;

  private Thread outputThread;

  /** A native pointer, valid only while {@link #combine} runs; else 0. */
  private long nativeStream;

  /** What a native call threw. The combiner may have caught it, or Hadoop wrapped it. */
  private Throwable failure;

  /** {@link RecordInput} explains {@code recordsStartArrays}. */
  protected Combiner(RecordTypes types, boolean recordsStartArrays) {
    this.types = types;
    input = new RecordInput(stream, recordsStartArrays, recordsStartArrays);
  }

  /** Runs a new instance of the job's combiner over {@link #input}, which is one partition. */
  protected abstract void run() throws IOException;

  /** Hears of each record that is emitted, under the stream's lock. */
  protected abstract void countOutput();

  /** Native code calls this. Of several failures, it throws the first of a native call. */
  final void combine(long pointer) throws IOException {
    synchronized (stream) {
      if (outputThread != Thread.currentThread()) {
        output = RecordBatch.ofOnePartition(types, stream);
        outputThread = Thread.currentThread();
      }
      nativeStream = pointer;
    }
    try {
      run();
      synchronized (stream) {
        output.send();
      }
    } finally {
      synchronized (stream) {
        nativeStream = 0;
        input.clear();
        rethrowFailure();
      }
    }
  }

  protected final void emit(K key, V value) throws IOException {
    synchronized (stream) {
      attached();
      requireClass("key", key, types.keyClass);
      requireClass("value", value, types.valueClass);
      output.add(key, value, 0);
      countOutput();
    }
  }

  /** With stock's message. */
  private static void requireClass(String role, Object object, Class<?> expected)
      throws IOException {
    if (object.getClass() != expected) {
      throw new IOException(
          "wrong " + role + " class: " + object.getClass() + " is not " + expected);
    }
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

  /** The native calls, each of which is made under this object's lock. */
  private final class Stream implements RecordInput.Chunks, RecordBatch.Destination {
    private boolean isFirstPart;

    @Override
    public ByteBuffer pull() throws IOException {
      try {
        return Native.pull(attached());
      } catch (IOException | RuntimeException | Error thrown) {
        failure = thrown;
        throw thrown;
      }
    }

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
