package dev.spillway;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.mapred.IFileInputStream;

/**
 * One segment's bytes, for native code to pull. The stream may go on with the next segment, so
 * exactly this one is read, and the stream is never closed.
 */
final class SegmentInput {
  /** Each fetcher keeps one until its thread ends, with the shuffle. */
  private static final ThreadLocal<byte[]> ARRAY = new ThreadLocal<>();

  final byte[] array;

  private final Stored stored;
  private final CompressionCodec codec;
  private final Configuration conf;
  private InputStream source;
  private IFileInputStream checked;
  private Decompressor decompressor;
  private boolean hasFailed;

  /** With a {@code codec}, it checks and decodes the bytes itself. Otherwise that is null. */
  SegmentInput(InputStream in, long storedLength, CompressionCodec codec, Configuration conf) {
    if (ARRAY.get() == null) {
      ARRAY.set(new byte[128 << 10]);
    }
    array = ARRAY.get();
    stored = new Stored(in, storedLength);
    this.codec = codec;
    this.conf = conf;
    source = codec == null ? stored : null;
  }

  /**
   * Native code calls this. It reads up to {@code most} bytes into the array; 0 only at the end.
   */
  int fill(int most) throws IOException {
    // Stays set if anything is thrown.
    hasFailed = true;
    if (source == null) {
      openCodec();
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
    // Hadoop's stream checks the checksum when it reaches it.
    while (length == 0 && checked != null && checked.read(array, 0, array.length) >= 0) {
      continue;
    }
    hasFailed = false;
    return length;
  }

  private void openCodec() throws IOException {
    checked = new IFileInputStream(stored, stored.left, conf);
    decompressor = CodecPool.getDecompressor(codec);
    // Hadoop's writer and reader both take a codec without a decompressor for no codec.
    if (decompressor == null) {
      source = checked;
    } else {
      decompressor.reset();
      source = codec.createInputStream(checked, decompressor);
    }
  }

  /** Whether reading or decoding has thrown, which is the map's side's fault. */
  boolean hasFailed() {
    return hasFailed;
  }

  void skipRest() throws IOException {
    while (stored.read(array, 0, array.length) >= 0) {
      continue;
    }
  }

  void release() {
    if (decompressor != null) {
      CodecPool.returnDecompressor(decompressor);
    }
  }

  private static final class Stored extends InputStream {
    private final InputStream in;
    long left;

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
