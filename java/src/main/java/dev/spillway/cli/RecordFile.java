package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.util.LineReader;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.StringUtils;

/**
 * An output file as a sequence of records: lines of text, a SequenceFile's raw pairs, or Avro's.
 */
abstract class RecordFile implements Closeable {
  static final String SEPARATOR = "mapreduce.output.textoutputformat.separator";

  private static final int SAMPLE = 64 << 10;
  private static final byte[] SEQUENCE_FILE = {'S', 'E', 'Q', 6};
  private static final byte[] AVRO = {'O', 'b', 'j', 1};

  /** Returns null after the last record. */
  abstract byte[] next() throws IOException;

  /** The key of the record that was read last. */
  abstract byte[] key(byte[] record);

  abstract String show(byte[] record) throws IOException;

  /** Sets the numbers of the record that was read last apart from what must stay exact. */
  abstract void takeApart(byte[] record, NumericRecord.Builder pieces) throws IOException;

  /** Throws if the format is another. */
  static RecordFile open(Configuration conf, Path file) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(file);
    InputStream stored = file.getFileSystem(conf).open(file);
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(codec == null ? stored : codec.createInputStream(stored)));
    in.mark(SAMPLE + 1);
    byte[] magic = new byte[SEQUENCE_FILE.length];
    if (in.read(magic) == magic.length && Arrays.equals(magic, SEQUENCE_FILE)) {
      try (DataInputStream header = in) {
        return new Pairs(conf, file, Text.readString(header), Text.readString(header));
      }
    }
    in.reset();
    if (Arrays.equals(magic, AVRO)) {
      return new AvroFile(conf.getClassLoader(), in);
    }
    for (int count = 0, next = in.read(); count < SAMPLE && next >= 0; count++, next = in.read()) {
      if (next == 0) {
        in.close();
        throw new IOException("it is not text, a SequenceFile or an Avro file");
      }
    }
    in.reset();
    return new Lines(in, conf.get(SEPARATOR, "\t"));
  }

  private static final class Lines extends RecordFile {
    private final LineReader reader;
    private final Text line = new Text();

    private final String separator;

    Lines(InputStream in, String separator) {
      this.separator = separator;
      reader = new LineReader(in, new byte[] {'\n'});
    }

    @Override
    byte[] next() throws IOException {
      return reader.readLine(line) == 0 ? null : line.copyBytes();
    }

    @Override
    byte[] key(byte[] record) {
      int end = line.find(separator);
      return end < 0 ? record : Arrays.copyOf(record, end);
    }

    @Override
    String show(byte[] record) {
      return new String(record, UTF_8);
    }

    @Override
    void takeApart(byte[] record, NumericRecord.Builder pieces) throws IOException {
      TextNumbers.addLine(record, separator, pieces);
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }

  /** A record is its key, its value, and the key's length. Only noise needs the job's classes. */
  private static final class Pairs extends RecordFile {
    private final Configuration conf;
    private final SequenceFile.Reader reader;
    private final SequenceFile.ValueBytes value;
    private final DataOutputBuffer pair = new DataOutputBuffer();

    Pairs(Configuration conf, Path file, String... classNames) throws IOException {
      this.conf = conf;
      List<String> opaque = new ArrayList<>(Arrays.asList(classNames));
      opaque.removeIf(
          name ->
              name.matches(
                  "org\\.apache\\.hadoop\\.io\\.(Text|(Int|Long|Float|Double|Null)Writable)"));
      Configuration standIns =
          new Configuration(conf) {
            @Override
            public Class<?> getClassByName(String name) throws ClassNotFoundException {
              return opaque.contains(name) ? Opaque.class : super.getClassByName(name);
            }
          };
      reader = new SequenceFile.Reader(standIns, SequenceFile.Reader.file(file));
      value = reader.createValueBytes();
    }

    @Override
    byte[] next() throws IOException {
      if (reader.nextRaw(pair.reset(), value) < 0) {
        return null;
      }
      int keyLength = pair.getLength();
      value.writeUncompressedBytes(pair);
      pair.writeInt(keyLength);
      return Arrays.copyOf(pair.getData(), pair.getLength());
    }

    @Override
    byte[] key(byte[] record) {
      int length = ByteBuffer.wrap(record).getInt(record.length - Integer.BYTES);
      // Where the key is a NullWritable, nothing tells which records were equal.
      return length == 0 ? record : Arrays.copyOf(record, length);
    }

    @Override
    String show(byte[] record) throws IOException {
      int end = record.length - Integer.BYTES;
      int keyLength = ByteBuffer.wrap(record).getInt(end);
      return show(reader.getKeyClass(), record, 0, keyLength)
          + " -> "
          + show(reader.getValueClass(), record, keyLength, end);
    }

    /** The key says which record this is, so it stays exact unless it is all that there is. */
    @Override
    void takeApart(byte[] record, NumericRecord.Builder pieces) throws IOException {
      int end = record.length - Integer.BYTES;
      int keyLength = ByteBuffer.wrap(record).getInt(end);
      int start = keyLength == end ? 0 : keyLength;
      String type = keyLength == end ? reader.getKeyClassName() : reader.getValueClassName();
      pieces.addExact(record, 0, start);
      if (!type.equals(Text.class.getName())) {
        WritableNumbers.add(conf, type, Arrays.copyOfRange(record, start, end), pieces);
        return;
      }
      int lengthSize = WritableUtils.decodeVIntSize(record[start]);
      byte[] text = Arrays.copyOfRange(record, start + lengthSize, end);
      if (start == 0) {
        TextNumbers.addLine(text, "\t", pieces);
      } else {
        TextNumbers.add(text, 0, pieces);
      }
    }

    private static String show(Class<?> type, byte[] record, int start, int end)
        throws IOException {
      DataInputBuffer in = new DataInputBuffer();
      in.reset(record, start, end - start);
      Writable field = (Writable) ReflectionUtils.newInstance(type, null);
      field.readFields(in);
      return field.toString();
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }

  /** Stands in for a class that may be only in the job's jar, and shows its bytes. */
  private static final class Opaque implements Writable {
    private byte[] bytes;

    @Override
    public void readFields(DataInput in) throws IOException {
      bytes = new byte[((InputStream) in).available()];
      in.readFully(bytes);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(bytes);
    }

    @Override
    public String toString() {
      return "bytes " + StringUtils.byteToHexString(bytes);
    }
  }
}
