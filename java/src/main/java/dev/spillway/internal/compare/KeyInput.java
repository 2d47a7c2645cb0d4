package dev.spillway.internal.compare;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** One key's bytes for its {@code readFields}, without a stream's layers and copies. */
final class KeyInput extends InputStream implements DataInput {
  private byte[] bytes;
  private ByteBuffer view;
  private int position;
  private int end;

  void reset(byte[] array, int start, int length) {
    if (array != bytes) {
      bytes = array;
      view = ByteBuffer.wrap(array);
    }
    position = start;
    end = start + length;
  }

  /** Passes over {@code count} bytes, and returns where they start. */
  private int take(int count) throws EOFException {
    if (count > end - position) {
      throw new EOFException();
    }
    position += count;
    return position - count;
  }

  @Override
  public int available() {
    return end - position;
  }

  @Override
  public int read() {
    return position < end ? bytes[position++] & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int most) throws IOException {
    if (position == end) {
      return -1;
    }
    int length = Math.min(most, available());
    readFully(into, offset, length);
    return length;
  }

  @Override
  public void readFully(byte[] into) throws IOException {
    readFully(into, 0, into.length);
  }

  @Override
  public void readFully(byte[] into, int offset, int length) throws IOException {
    System.arraycopy(bytes, take(length), into, offset, length);
  }

  @Override
  public int skipBytes(int most) throws IOException {
    int length = Math.max(0, Math.min(most, available()));
    take(length);
    return length;
  }

  @Override
  public boolean readBoolean() throws IOException {
    return readByte() != 0;
  }

  @Override
  public byte readByte() throws IOException {
    return bytes[take(1)];
  }

  @Override
  public int readUnsignedByte() throws IOException {
    return readByte() & 0xff;
  }

  @Override
  public short readShort() throws IOException {
    return view.getShort(take(Short.BYTES));
  }

  @Override
  public int readUnsignedShort() throws IOException {
    return readChar();
  }

  @Override
  public char readChar() throws IOException {
    return (char) readShort();
  }

  @Override
  public int readInt() throws IOException {
    return view.getInt(take(Integer.BYTES));
  }

  @Override
  public long readLong() throws IOException {
    return view.getLong(take(Long.BYTES));
  }

  @Override
  public float readFloat() throws IOException {
    return Float.intBitsToFloat(readInt());
  }

  @Override
  public double readDouble() throws IOException {
    return Double.longBitsToDouble(readLong());
  }

  // No other constructor takes ASCII without a decoder on Java 8.
  @Override
  @SuppressWarnings("deprecation")
  public String readUTF() throws IOException {
    int field = position;
    int length = readUnsignedShort();
    int start = take(length);
    int bits = 0;
    for (int at = start; at < position; at++) {
      bits |= bytes[at];
    }
    if (bits >= 0) {
      return new String(bytes, 0, start, length);
    }
    position = field;
    return DataInputStream.readUTF(this);
  }

  @Override
  public String readLine() {
    throw new UnsupportedOperationException();
  }
}
