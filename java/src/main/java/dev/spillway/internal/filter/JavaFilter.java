package dev.spillway.internal.filter;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Passes one segment after another through a Java stream, and hands back what comes out. */
public abstract class JavaFilter {
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final byte[] piece = new byte[32 << 10];
  private OutputStream segment;

  /** Returns the stream for a segment at {@code offset}, which writes to {@code out}. */
  protected abstract OutputStream open(OutputStream out, long offset) throws IOException;

  /** Makes the segment's stream write all that it holds. */
  protected abstract void complete(OutputStream segment) throws IOException;

  public final byte[] begin(long offset) throws IOException {
    segment = open(output, offset);
    return takeOutput();
  }

  public final byte[] write(ByteBuffer input) throws IOException {
    while (input.hasRemaining()) {
      int length = Math.min(input.remaining(), piece.length);
      input.get(piece, 0, length);
      segment.write(piece, 0, length);
    }
    return takeOutput();
  }

  public final byte[] finish() throws IOException {
    complete(segment);
    return takeOutput();
  }

  private byte[] takeOutput() {
    byte[] bytes = output.toByteArray();
    output.reset();
    return bytes;
  }
}
