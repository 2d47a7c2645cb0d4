package dev.spillway.internal.filter;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.util.ReflectionUtils;

/** The job's own codec, driven as Hadoop's {@code IFile.Writer} drives it. */
public final class JavaCodec extends JavaFilter {
  private final CompressionCodec codec;
  private Compressor compressor;

  private JavaCodec(CompressionCodec codec) {
    this.codec = codec;
  }

  public static JavaFilter of(Class<? extends CompressionCodec> codecClass, Configuration conf) {
    return new JavaCodec(ReflectionUtils.newInstance(codecClass, conf));
  }

  @Override
  protected OutputStream open(OutputStream out, long offset) throws IOException {
    compressor = CodecPool.getCompressor(codec);
    // Hadoop's writer and reader both take a codec without a compressor for no codec.
    if (compressor == null) {
      return out;
    }
    compressor.reset();
    return codec.createOutputStream(out, compressor);
  }

  @Override
  protected void complete(OutputStream segment) throws IOException {
    if (compressor != null) {
      CompressionOutputStream compressed = (CompressionOutputStream) segment;
      compressed.flush();
      compressed.finish();
      compressed.resetState();
      CodecPool.returnCompressor(compressor);
    }
  }
}
