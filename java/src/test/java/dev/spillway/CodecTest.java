package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Outcome;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Random;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed output, read back with Hadoop's own decoders. */
class CodecTest {
  private static final Feed MIXED =
      Feed.of(25_000, 3, Awkward::text)
          .then(Feed.ofKeys(new Text(noise(600_000)), new Text(new byte[600_000])));

  private static byte[] noise(int length) {
    byte[] noise = new byte[length];
    new Random(length).nextBytes(noise);
    return noise;
  }

  static JobConf compressing(JobConf job, String codec) {
    job.setCompressMapOutput(true);
    job.set(
        MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC,
        codec.contains(".") ? codec : "org.apache.hadoop.io.compress." + codec + "Codec");
    return job;
  }

  private static JobConf job(String codec, String... settings) {
    return compressing(Outcome.job(Text.class, 5, settings), codec);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Default", "Deflate", "Gzip", "Snappy", "Lz4", "BZip2", "ZStandard"})
  void nativeCodecAgreesWithStock(String codec) throws Exception {
    assertNotEquals(CodecPlan.Kind.JAVA, new TaskPlan(job(codec), TaskType.MAP).codec.kind);
    assertTrue(Agreement.withStock(job(codec), MIXED).hasSpilled());
  }

  @ParameterizedTest
  @CsvSource({"Snappy, snappy", "Lz4, lz4"})
  void blocksFitASmallReaderBuffer(String codec, String name) throws Exception {
    Agreement.withModel(
        job(codec, "io.compression.codec." + name + ".buffersize", " 8192 "), MIXED);
  }

  @ParameterizedTest
  @CsvSource({
    "Default, zlib.compress.level, NO_COMPRESSION, BEST_COMPRESSION",
    "Gzip, zlib.compress.level, BEST_SPEED, SIX",
    "ZStandard, io.compression.codec.zstd.level, -20, 9",
    "Lz4, io.compression.codec.lz4.use.lz4hc, false, true"
  })
  void settingsTakeEffect(String codec, String name, String weak, String strong) throws Exception {
    Feed feed = Feed.of(20_000, 1, Awkward::text);
    // Hadoop's pool would hand out the compressors that earlier tests made with other settings.
    Lz4Codec lz4 = ReflectionUtils.newInstance(Lz4Codec.class, job(codec, name, strong));
    for (int pooled = 0; pooled < 16; pooled++) {
      CodecPool.getCompressor(lz4);
    }
    assertTrue(
        Agreement.withModel(job(codec, name, strong), feed).outputSize
            < Agreement.withModel(job(codec, name, weak), feed).outputSize);
  }

  /** Its stream is not its parent's. */
  public static final class Prefixed extends DefaultCodec {
    @Override
    public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
        throws IOException {
      out.write('!');
      return super.createOutputStream(out, compressor);
    }

    @Override
    public CompressionInputStream createInputStream(InputStream in, Decompressor decompressor)
        throws IOException {
      assertEquals('!', in.read());
      return super.createInputStream(in, decompressor);
    }
  }

  @Test
  void aSubclassRunsInJava() throws Exception {
    Agreement.withStock(job(Prefixed.class.getName()), MIXED);
  }

  @Test
  void tenThousandReducersAndOneRecord() throws Exception {
    JobConf job = compressing(Outcome.job(Text.class, 10_000), "Gzip");
    assertTrue(Agreement.withModel(job, Feed.of(1, 10_000, Awkward::word)).outputSize < 300_000);
  }

  /** Stock compresses here too, which takes too long in a JVM with {@code -Xcheck:jni}. */
  @Test
  void theRecordsAreStocksAndTakeLittleMoreDisk(@TempDir Path folder) throws Exception {
    String printed =
        ChildJvm.shortLived(folder)
            .run(
                CodecTest.class.getName(),
                "Snappy",
                "Lz4",
                "Default",
                "Gzip",
                Prefixed.class.getName());
    assertContains(printed, "all agree");
  }

  public static void main(String[] codecs) throws Exception {
    Feed feed = Feed.of(200_000, 5, Awkward::text);
    for (String codec : codecs) {
      JobConf job = job(codec, MRJobConfig.IO_SORT_FACTOR, "100", MRJobConfig.IO_SORT_MB, "4");
      Outcome.ofSpillway(job, Feed.ofKeys());
      long start = ContractTest.localStatistic("bytesWritten");
      Outcome stock = Outcome.ofStock(job, feed);
      long byStock = ContractTest.localStatistic("bytesWritten") - start;
      Agreement.assertSameRecords(stock.rows, Outcome.ofSpillway(job, feed).rows);
      long bySpillway = ContractTest.localStatistic("bytesWritten") - start - byStock;
      assertTrue(bySpillway < 1.5 * byStock, codec + ": " + bySpillway + " against " + byStock);
    }
    System.out.println("all agree");
  }
}
