package dev.spillway.rig;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Sums up a folder of results: its rows in any order, and the sequence of the columns by which it
 * is sorted. Tez leaves the order of rows with equal keys open, so two correct runs may differ in
 * it.
 */
public final class RowDigest {
  private static final long MIXER = 0x9e37_79b9_7f4a_7c15L;

  private final String separator;
  private final int[] sortedColumns;
  private long rows;
  private long content;
  private long sequence;

  private RowDigest(String separator, int[] sortedColumns) {
    this.separator = separator;
    this.sortedColumns = sortedColumns;
  }

  public static String ofText(Configuration conf, Path folder, int... sortedColumns)
      throws IOException {
    return new RowDigest("\t", sortedColumns).read(new TextInputFormat(), conf, folder);
  }

  /** Needs Hive on the class path. A row is read as ORC prints it, with commas. */
  public static String ofOrc(Configuration conf, Path folder, int... sortedColumns)
      throws IOException, ClassNotFoundException {
    Class<?> format = Class.forName("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat");
    return new RowDigest(",", sortedColumns)
        .read((InputFormat<?, ?>) ReflectionUtils.newInstance(format, conf), conf, folder);
  }

  private <K, V> String read(InputFormat<K, V> format, Configuration conf, Path folder)
      throws IOException {
    FileStatus[] parts = folder.getFileSystem(conf).globStatus(new Path(folder, "[^._]*"));
    Arrays.sort(parts);
    for (FileStatus part : parts) {
      FileSplit whole = new FileSplit(part.getPath(), 0, part.getLen(), new String[0]);
      try (RecordReader<K, V> reader =
          format.getRecordReader(whole, new JobConf(conf), Reporter.NULL)) {
        K key = reader.createKey();
        V row = reader.createValue();
        while (reader.next(key, row)) {
          add(row.toString());
        }
      }
    }
    if (rows < 100) {
      throw new IOException(folder + " has only " + rows + " rows, which proves too little");
    }
    return String.format("%d rows, content %x, sequence %x", rows, content, sequence);
  }

  private void add(String row) {
    rows++;
    content += hash(0, row);
    if (sortedColumns.length > 0) {
      String[] columns = row.split(separator, -1);
      for (int column : sortedColumns) {
        sequence = hash(sequence + 1, columns[column]);
      }
    }
  }

  private static long hash(long seed, String text) {
    long hash = seed;
    for (int at = 0; at < text.length(); at++) {
      hash = Long.rotateLeft((hash ^ text.charAt(at)) * MIXER, 31);
    }
    return hash;
  }
}
