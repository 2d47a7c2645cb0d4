package dev.spillway.internal.record;

import java.io.InputStream;
import org.apache.hadoop.io.DataInputBuffer;

/**
 * Hadoop's view of a key or a value, made cheap to move along one array. Hadoop's own keeps its
 * state in a second object, and stores the array anew each time, which costs a garbage collector's
 * write barrier.
 */
final class SliceBuffer extends DataInputBuffer {
  private byte[] bytes = new byte[0];
  private int position;
  private int end;
  private int mark;

  SliceBuffer() {
    in = new Stream();
  }

  @Override
  public void reset(byte[] array, int length) {
    reset(array, 0, length);
  }

  @Override
  public void reset(byte[] array, int start, int length) {
    if (array != bytes) {
      bytes = array;
    }
    position = start;
    mark = start;
    end = start + length;
  }

  @Override
  public byte[] getData() {
    return bytes;
  }

  @Override
  public int getPosition() {
    return position;
  }

  /** As in Hadoop, this is where the slice ends. */
  @Override
  public int getLength() {
    return end;
  }

  private final class Stream extends InputStream {
    @Override
    public int available() {
      return end - position;
    }

    @Override
    public int read() {
      return position < end ? bytes[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int most) {
      if (position >= end) {
        return -1;
      }
      int length = Math.min(most, available());
      System.arraycopy(bytes, position, into, offset, length);
      position += length;
      return length;
    }

    @Override
    public boolean markSupported() {
      return true;
    }

    @Override
    public void mark(int limit) {
      mark = position;
    }

    @Override
    public void reset() {
      position = mark;
    }
  }
}
