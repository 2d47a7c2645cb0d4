package dev.spillway.internal.infer;

import dev.spillway.internal.infer.SampledKey.Call;
import dev.spillway.internal.record.RecordTypes;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Watches key objects of its own read bytes. Bytes alone are ambiguous: a long reads as two ints.
 */
final class KeyReader {
  private final Configuration conf;

  /** Null if another serialization writes the keys. */
  private final Class<? extends Writable> keyClass;

  KeyReader(RecordTypes types) {
    conf = types.conf;
    keyClass = types.keyIsWritable ? types.keyClass.asSubclass(Writable.class) : null;
  }

  SampledKey read(byte[] key) {
    if (keyClass == null) {
      return SampledKey.unwatched(key);
    }
    Recorder in = new Recorder(key);
    try {
      ReflectionUtils.newInstance(keyClass, conf).readFields(in);
    } catch (Exception | LinkageError | AssertionError unwatchable) {
      // The key may need Hadoop's own input, and stock may never read it in this task.
      return SampledKey.unwatched(key);
    }
    if (in.bytes.hasRemaining()) {
      in.calls[in.bytes.position()] = Call.NONE;
    }
    return new SampledKey(key, in.calls);
  }

  /** It is a stream too, as every {@code DataInput} that Hadoop gives a key is. */
  private static final class Recorder extends InputStream implements DataInput {
    final ByteBuffer bytes;
    final Call[] calls;

    Recorder(byte[] key) {
      bytes = ByteBuffer.wrap(key);
      calls = new Call[key.length];
    }

    private ByteBuffer note(Call call, int length) throws EOFException {
      if (length > bytes.remaining()) {
        throw new EOFException();
      }
      if (length > 0) {
        calls[bytes.position()] = call;
      }
      return bytes;
    }

    @Override
    public int available() {
      return bytes.remaining();
    }

    @Override
    public int read() throws IOException {
      return bytes.hasRemaining() ? readUnsignedByte() : -1;
    }

    @Override
    public int read(byte[] into, int offset, int most) throws IOException {
      int length = Math.min(most, bytes.remaining());
      readFully(into, offset, length);
      return length == 0 && most > 0 ? -1 : length;
    }

    @Override
    public void readFully(byte[] into) throws IOException {
      readFully(into, 0, into.length);
    }

    @Override
    public void readFully(byte[] into, int offset, int length) throws IOException {
      note(Call.BLOCK, length).get(into, offset, length);
    }

    @Override
    public int skipBytes(int most) throws IOException {
      byte[] skipped = new byte[Math.max(0, Math.min(most, bytes.remaining()))];
      readFully(skipped);
      return skipped.length;
    }

    @Override
    public boolean readBoolean() throws IOException {
      return note(Call.BOOLEAN, 1).get() != 0;
    }

    @Override
    public byte readByte() throws IOException {
      return note(Call.BYTE, 1).get();
    }

    @Override
    public int readUnsignedByte() throws IOException {
      return readByte() & 0xff;
    }

    @Override
    public short readShort() throws IOException {
      return note(Call.SHORT, Short.BYTES).getShort();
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
      return note(Call.INT, Integer.BYTES).getInt();
    }

    @Override
    public long readLong() throws IOException {
      return note(Call.LONG, Long.BYTES).getLong();
    }

    @Override
    public float readFloat() throws IOException {
      return note(Call.FLOAT, Float.BYTES).getFloat();
    }

    @Override
    public double readDouble() throws IOException {
      return note(Call.DOUBLE, Double.BYTES).getDouble();
    }

    @Override
    public String readUTF() throws IOException {
      return DataInputStream.readUTF(this);
    }

    @Override
    public String readLine() throws IOException {
      throw new IOException("no layout has lines");
    }
  }
}
