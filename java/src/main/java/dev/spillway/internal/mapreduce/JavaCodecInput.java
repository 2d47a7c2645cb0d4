package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.SegmentInput;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.mapred.IFileInputStream;

/** A segment that the job's own codec decodes, after Hadoop's own stream has checked it. */
final class JavaCodecInput extends SegmentInput {
  private final CompressionCodec codec;
  private final Configuration conf;
  private IFileInputStream checked;
  private Decompressor decompressor;

  private JavaCodecInput(InputStream in, long length, CompressionCodec codec, Configuration conf) {
    super(in, length);
    this.codec = codec;
    this.conf = conf;
  }

  static SegmentInput of(InputStream in, long length, CompressionCodec codec, Configuration conf) {
    return new JavaCodecInput(in, length, codec, conf);
  }

  @Override
  protected InputStream decode(InputStream stored) throws IOException {
    checked = new IFileInputStream(stored, storedLength, conf);
    decompressor = CodecPool.getDecompressor(codec);
    // Hadoop's writer and reader both take a codec without a decompressor for no codec.
    if (decompressor == null) {
      return checked;
    }
    decompressor.reset();
    return codec.createInputStream(checked, decompressor);
  }

  /** Hadoop's stream checks the checksum when it reaches it. */
  @Override
  protected void checkEnd() throws IOException {
    drain(checked);
  }

  @Override
  public void release() {
    if (decompressor != null) {
      CodecPool.returnDecompressor(decompressor);
    }
  }
}
