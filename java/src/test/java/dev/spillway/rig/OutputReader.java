package dev.spillway.rig;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads a task's output with the classes of Hadoop's shuffle, and checks the index against it. */
public final class OutputReader {
  public interface Visitor {
    void visit(int partition, DataInputBuffer key, DataInputBuffer value) throws IOException;
  }

  private OutputReader() {}

  public static void read(MapTaskRig rig, Visitor visitor) throws IOException {
    JobConf job = rig.job;
    SpillRecord index = new SpillRecord(new Path(rig.indexFile().getPath()), job);
    require(index.size() == job.getNumReduceTasks(), "one index row for each partition");
    CompressionCodec codec = codec(job);
    int padding = CryptoUtils.cryptoPadding(job);
    Path output = new Path(rig.outputFile().getPath());
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    long end = 0;
    try (FSDataInputStream file = FileSystem.getLocal(job).getRaw().open(output)) {
      for (int partition = 0; partition < index.size(); partition++) {
        IndexRecord row = index.getIndex(partition);
        require(row.startOffset == end, "each segment starts where the last one ends");
        end += row.partLength;
        file.seek(row.startOffset);
        InputStream plain = CryptoUtils.wrapIfNecessary(job, file, row.partLength);
        IFile.Reader<?, ?> segment =
            new IFile.Reader<>(
                job,
                new FSDataInputStream(new Unclosed(plain)),
                row.partLength - padding,
                codec,
                null);
        while (segment.nextRawKey(key)) {
          segment.nextRawValue(value);
          visitor.visit(partition, key, value);
        }
        require(segment.bytesRead == row.rawLength - padding, "the raw length is what was read");
        segment.close();
      }
    }
    require(end == rig.outputFile().length(), "the last segment ends the file");
  }

  private static CompressionCodec codec(JobConf job) {
    if (!job.getCompressMapOutput()) {
      return null;
    }
    Class<? extends CompressionCodec> codec = job.getMapOutputCompressorClass(DefaultCodec.class);
    codec = codec == ZStandardCodec.class ? ZstdReader.class : codec;
    return ReflectionUtils.newInstance(codec, job);
  }

  private static void require(boolean holds, String claim) throws IOException {
    if (!holds) {
      throw new IOException("not so: " + claim);
    }
  }

  /** Lets one open file serve every segment. */
  private static final class Unclosed extends FSInputStream {
    private final InputStream in;

    Unclosed(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return in.read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return in.read(bytes, offset, length);
    }

    @Override
    public void seek(long position) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long getPos() {
      return 0;
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }
  }

  /** Hadoop's own Zstandard decoder needs libhadoop, which Maven does not carry. */
  static final class ZstdReader extends DefaultCodec {
    @Override
    public CompressionInputStream createInputStream(InputStream coded, Decompressor unused)
        throws IOException {
      return new CompressionInputStream(new BufferedInputStream(new ZstdInputStream(coded))) {
        @Override
        public int read() throws IOException {
          return in.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          return in.read(bytes, offset, length);
        }

        @Override
        public void resetState() {}
      };
    }
  }
}
