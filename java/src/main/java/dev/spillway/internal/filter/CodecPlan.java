package dev.spillway.internal.filter;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;

/** Where the output is compressed, and with which settings. */
public final class CodecPlan {
  /** {@code src/bridge/config.rs} knows these names. */
  public enum Kind {
    NONE,
    ZLIB,
    GZIP,
    SNAPPY,
    LZ4,
    BZIP2,
    ZSTD,
    JAVA
  }

  private static final String HADOOP = "org.apache.hadoop.io.compress.";
  private static final String ZLIB_LEVEL = "zlib.compress.level";
  private static final String USUAL_ZLIB_LEVEL = "DEFAULT_COMPRESSION";
  private static final String USUAL_ZLIB_STRATEGY = "DEFAULT_STRATEGY";

  /** In a smaller buffer, a block's worst-case overhead leaves next to no room. */
  private static final int MIN_READER_BUFFER = 64;

  /** Null if the output is not compressed. */
  public final Class<? extends CompressionCodec> codecClass;

  public Kind kind = Kind.JAVA;
  public int level;
  public int readerBuffer;
  public int workFactor;

  private CodecPlan(Class<? extends CompressionCodec> codecClass) {
    this.codecClass = codecClass;
  }

  /** The class is null if the output is not compressed. */
  public static CodecPlan of(Class<? extends CompressionCodec> codecClass, Configuration conf)
      throws IOException {
    CodecPlan plan = new CodecPlan(codecClass);
    if (codecClass == null) {
      plan.kind = Kind.NONE;
    } else {
      plan.chooseNative(conf);
    }
    return plan;
  }

  /** Leaves to Java what the native libraries do not offer: zlib's strategies and LZ4's HC mode. */
  private void chooseNative(Configuration conf) throws IOException {
    switch (codecClass.getName()) {
      case HADOOP + "DefaultCodec":
      case HADOOP + "DeflateCodec":
        chooseDeflate(Kind.ZLIB, conf);
        break;
      case HADOOP + "GzipCodec":
        chooseDeflate(Kind.GZIP, conf);
        break;
      case HADOOP + "SnappyCodec":
        chooseBlocks(Kind.SNAPPY, conf, "io.compression.codec.snappy.buffersize");
        break;
      case HADOOP + "Lz4Codec":
        if (!conf.getBoolean("io.compression.codec.lz4.use.lz4hc", false)) {
          chooseBlocks(Kind.LZ4, conf, "io.compression.codec.lz4.buffersize");
        }
        break;
      case HADOOP + "BZip2Codec":
        kind = Kind.BZIP2;
        // Hadoop's Java implementation reads neither setting.
        level = Settings.forgiving(conf, "bzip2.compress.blocksize", 9, 1, 9);
        workFactor = Settings.forgiving(conf, "bzip2.compress.workfactor", 30, 0, 250);
        break;
      case HADOOP + "ZStandardCodec":
        kind = Kind.ZSTD;
        level = Settings.integer(conf, "io.compression.codec.zstd.level", 3);
        break;
      default:
        break;
    }
  }

  private void chooseDeflate(Kind framing, Configuration conf) throws IOException {
    List<String> levels =
        Arrays.asList(
            "NO_COMPRESSION",
            "BEST_SPEED",
            "TWO",
            "THREE",
            "FOUR",
            "FIVE",
            "SIX",
            "SEVEN",
            "EIGHT",
            "BEST_COMPRESSION");
    String name = Settings.constant(conf, ZLIB_LEVEL, USUAL_ZLIB_LEVEL);
    level = levels.indexOf(name.equals(USUAL_ZLIB_LEVEL) ? "SIX" : name);
    if (level < 0) {
      throw Settings.invalid(conf, ZLIB_LEVEL, USUAL_ZLIB_LEVEL + " or one of " + levels);
    }
    String strategy = Settings.constant(conf, "zlib.compress.strategy", USUAL_ZLIB_STRATEGY);
    kind = strategy.equals(USUAL_ZLIB_STRATEGY) ? framing : Kind.JAVA;
  }

  private void chooseBlocks(Kind blocks, Configuration conf, String bufferSetting)
      throws IOException {
    readerBuffer = Settings.integer(conf, bufferSetting, 256 << 10, 1, Integer.MAX_VALUE);
    kind = readerBuffer < MIN_READER_BUFFER ? Kind.JAVA : blocks;
  }

  @Override
  public String toString() {
    if (kind == Kind.NONE) {
      return "none";
    }
    return (kind == Kind.JAVA ? "in Java, by " : "native, as ") + codecClass.getName();
  }
}
