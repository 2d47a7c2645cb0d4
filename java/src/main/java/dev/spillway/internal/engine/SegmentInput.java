package dev.spillway.internal.engine;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * One segment's bytes, for native code to pull. The stream may go on with the next segment, so
 * exactly this one is read, and the stream is never closed.
 */
public class SegmentInput {
  /** Each fetcher keeps one until its thread ends, with the shuffle. */
  private static final ThreadLocal<byte[]> ARRAY = new ThreadLocal<>();

  protected final long storedLength;
  final byte[] array;

  private final Stored stored;
  private InputStream source;
  private boolean hasFailed;

  public SegmentInput(InputStream in, long storedLength) {
    if (ARRAY.get() == null) {
      ARRAY.set(new byte[128 << 10]);
    }
    array = ARRAY.get();
    this.storedLength = storedLength;
    stored = new Stored(in, storedLength);
  }

  /** Native code checks and decodes the bytes, unless the job's codec runs in a subclass. */
  protected InputStream decode(InputStream bytes) throws IOException {
    return bytes;
  }

  /** Comes after the last decoded byte. */
  protected void checkEnd() throws IOException {}

  /** Gives back what decoding has taken. */
  public void release() {}

  /**
   * Native code calls this. It reads up to {@code most} bytes into the array; 0 only at the end.
   */
  final int fill(int most) throws IOException {
    // Stays set if anything is thrown.
    hasFailed = true;
    if (source == null) {
      source = decode(stored);
    }
    int wanted = Math.min(most, array.length);
    int length = 0;
    while (length < wanted) {
      int count = source.read(array, length, wanted - length);
      if (count < 0) {
        break;
      }
      length += count;
    }
    if (length == 0) {
      checkEnd();
    }
    hasFailed = false;
    return length;
  }

  /** Whether reading or decoding has thrown, which is the map's side's fault. */
  public final boolean hasFailed() {
    return hasFailed;
  }

  public final void skipRest() throws IOException {
    drain(stored);
  }

  protected final void drain(InputStream in) throws IOException {
    while (in.read(array, 0, array.length) >= 0) {
      continue;
    }
  }

  private static final class Stored extends InputStream {
    private final InputStream in;
    private long left;

    Stored(InputStream in, long length) {
      this.in = in;
      left = length;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      if (left <= 0) {
        return -1;
      }
      int count = in.read(bytes, offset, (int) Math.min(length, left));
      if (count < 0) {
        throw new EOFException("Spillway: the map output ends " + left + " bytes early");
      }
      left -= count;
      return count;
    }
  }
}
