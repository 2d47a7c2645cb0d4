package dev.spillway.cli;

import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The records of one file after another. */
final class Records implements Closeable {
  private static final int MAX_SHOWN = 300;

  /** Null after the last. */
  byte[] record;

  private final Configuration conf;
  private final Iterator<Path> paths;
  private RecordFile file;
  private long position;

  Records(Configuration conf, List<Path> paths) {
    this.conf = conf;
    this.paths = paths.iterator();
  }

  boolean advance() throws IOException {
    record = file == null ? null : file.next();
    while (record == null && (file != null || paths.hasNext())) {
      close();
      file = paths.hasNext() ? RecordFile.open(conf, paths.next()) : null;
      record = file == null ? null : file.next();
    }
    position++;
    return record != null;
  }

  byte[] key() {
    return record == null ? null : file.key(record);
  }

  /** Null after the last record. */
  NumericRecord numeric() throws IOException {
    if (record == null) {
      return null;
    }
    NumericRecord.Builder pieces = new NumericRecord.Builder();
    file.takeApart(record, pieces);
    NumericRecord numeric = pieces.build();
    numeric.position = position;
    numeric.shown = show();
    return numeric;
  }

  String show() throws IOException {
    String text = record == null ? "(the file has ended)" : file.show(record);
    return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
  }

  @Override
  public void close() throws IOException {
    RecordFile open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }
}
