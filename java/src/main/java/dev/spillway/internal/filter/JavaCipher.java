package dev.spillway.internal.filter;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.mapreduce.CryptoUtils;

/** Any cipher suite that Hadoop offers, through Hadoop's own segment encryption. */
public final class JavaCipher extends JavaFilter {
  private final Configuration conf;

  private JavaCipher(Configuration conf) {
    this.conf = conf;
  }

  public static JavaFilter of(Configuration conf) {
    return new JavaCipher(conf);
  }

  @Override
  OutputStream open(OutputStream out, long offset) throws IOException {
    return CryptoUtils.wrapIfNecessary(conf, new FSDataOutputStream(out, null, offset));
  }

  @Override
  void complete(OutputStream segment) throws IOException {
    segment.close();
  }
}
