package dev.spillway.internal.mapreduce;

import dev.spillway.internal.filter.JavaFilter;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.mapreduce.CryptoUtils;

/** Any cipher suite that Hadoop offers, through Hadoop's own segment encryption. */
final class JavaCipher extends JavaFilter {
  private final Configuration conf;

  private JavaCipher(Configuration conf) {
    this.conf = conf;
  }

  static JavaFilter of(Configuration conf) {
    return new JavaCipher(conf);
  }

  @Override
  protected OutputStream open(OutputStream out, long offset) throws IOException {
    return CryptoUtils.wrapIfNecessary(conf, new FSDataOutputStream(out, null, offset));
  }

  @Override
  protected void complete(OutputStream segment) throws IOException {
    segment.close();
  }
}
