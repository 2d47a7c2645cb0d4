package dev.spillway.cli;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.SequenceFile;

/** Sorts records on the local disk, so that noise barely changes a record's place. */
final class SortedByShape implements Closeable {
  private static final int MEMORY = 16 << 20;
  private static final int FRACTION_BITS = 52;

  /** Numbers are rounded to 1,024 times the tolerance, so that noise seldom crosses a step. */
  private static final int MARGIN_BITS = 10;

  private final Tolerance tolerance;
  private final Configuration conf = new Configuration();
  private final File folder = Files.createTempDirectory("spillway-sort-").toFile();
  private final Path unsorted = new Path(new File(folder, "unsorted").toURI());
  private final Path sorted = new Path(new File(folder, "sorted").toURI());
  private final SequenceFile.Writer writer;
  private SequenceFile.Reader reader;

  SortedByShape(Tolerance tolerance) throws IOException {
    this.tolerance = tolerance;
    conf.set("io.seqfile.local.dir", folder.getPath());
    writer =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(unsorted),
            SequenceFile.Writer.keyClass(BytesWritable.class),
            SequenceFile.Writer.valueClass(NumericRecord.class),
            SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE));
  }

  /** Rounded numbers decide first, or noise in one column would override the columns after it. */
  void add(NumericRecord record) throws IOException {
    ByteBuffer key = ByteBuffer.allocate(MD5Hash.MD5_LEN + 2 * Long.BYTES * record.numbers.size());
    key.put(record.shape.getDigest());
    record.numbers.forEach(number -> key.putLong(rounded(number)));
    record.numbers.forEach(number -> key.putDouble(number.value));
    writer.append(new BytesWritable(key.array()), record);
  }

  private long rounded(Quantity number) {
    int dropped = FRACTION_BITS + MARGIN_BITS + Math.getExponent(tolerance.limitFor(number));
    long step =
        number.form == Quantity.Form.DIGITS
            ? 1
            : 1L << Math.max(0, Math.min(FRACTION_BITS, dropped));
    return (Double.doubleToLongBits(number.value) + step / 2) & -step;
  }

  /** Call it once, after at least one {@link #add}. */
  void sort() throws IOException {
    writer.close();
    SequenceFile.Sorter sorter =
        new SequenceFile.Sorter(
            FileSystem.getLocal(conf), BytesWritable.class, NumericRecord.class, conf);
    sorter.setMemory(MEMORY);
    sorter.sort(new Path[] {unsorted}, sorted, true);
    reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(sorted));
  }

  /** Returns null after the last. */
  NumericRecord next() throws IOException {
    NumericRecord record = new NumericRecord();
    return reader.next(new BytesWritable(), record) ? record : null;
  }

  @Override
  public void close() {
    IOUtils.closeStream(writer);
    IOUtils.closeStream(reader);
    FileUtil.fullyDelete(folder);
  }
}
