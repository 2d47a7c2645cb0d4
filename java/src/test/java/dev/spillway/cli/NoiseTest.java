package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.spillway.cli.Verdict.Kind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Floating-point noise is told from real differences. */
class NoiseTest {
  private static final double NOISY = 0.1 + 0.2;

  private final Configuration conf = new Configuration();
  private final Criteria criteria = new Criteria();
  @TempDir File folder;

  private File file(String name) throws IOException {
    File file = new File(folder, name);
    Files.createDirectories(file.getParentFile().toPath());
    return file;
  }

  private Verdict verdict() throws IOException {
    return new OutputDiff(conf, criteria, new Path(file("a").toURI()), new Path(file("b").toURI()))
        .verdict();
  }

  private Verdict ofLines(List<String> stock, List<String> other) throws IOException {
    Files.write(file("a/part-r-00000").toPath(), stock);
    Files.write(file("b/part-r-00000").toPath(), other);
    return verdict();
  }

  /** A slash ends a line, a greater-than sign is a tab, and N is 0.3 with noise. */
  private Verdict ofText(String stock, String other) throws IOException {
    return ofLines(lines(stock), lines(other));
  }

  private static List<String> lines(String text) {
    return Arrays.asList(
        text.replace('>', '\t').replace('^', '\1').replace("N", "" + NOISY).split("/"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      value = {
        "k>0.3 ~ k>N",
        "0.3 ~ N",
        "0.3> ~ N>",
        "k>-0.3>7 ~ k>-N>7",
        "k,7,0.3 ~ k,7,N",
        "k^0.3^x ~ k^N^x",
        "k>{(a,0.3),(b,1)} ~ k>{(a,N),(b,1)}",
        "{\"sum\": 0.3} ~ {\"sum\": N}",
        "k>3 ~ k>3.0000000000000004",
        "k>10.0 ~ k>9.999999999999998",
        "k>1.2345678901234567E12 ~ k>1.2345678901234565E12",
        "k>1.0E22 ~ k>1.0000000000000002E22",
        "k>1e-05 ~ k>1.0000000000000003e-05",
        "\u00e9>0.3 ~ \u00e9>N"
      })
  void noiseInText(String stock, String other) throws IOException {
    assertEquals(Kind.NOISE, ofText(stock, other).kind);
    assertEquals(Kind.NOISE, ofText(other, stock).kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      value = {
        "k>0.3 ~ k>0.30000000000100004",
        "k>0.3 ~ k>-N",
        "k>0.0 ~ k>5.551115123125783E-17",
        "k>12345678901.23 ~ k>12345678901.24",
        "k>1700000000.123456 ~ k>1700000000.123457",
        "k>1700000000.123456789 ~ k>1700000000.123457789",
        "k>1.0 ~ k>Infinity"
      })
  void aDifferenceThatNoUsualNoiseExplains(String stock, String other) throws IOException {
    assertEquals(Kind.DIFFERENT, ofText(stock, other).kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      value = {
        "k>9007199254740993 ~ k>9007199254740992",
        "k>100000000000000000000 ~ k>100000000000000100000",
        "k>1.000000000000001E15 ~ k>1.000000000000002E15",
        "k>1000.0 ~ k>1001.0",
        "k>1000 ~ k>1000.5",
        "k>1000 ~ k>1000.0",
        "k>1.1 ~ k>1.10",
        "k>1.2.3 ~ k>1.2.4",
        "k>10.0.0.11 ~ k>10.0.0.12",
        "k>v1.11 ~ k>v1.12",
        "k>1.11-rc ~ k>1.12-rc",
        "k>01.11 ~ k>01.12",
        "k>\u00e91.11 ~ k>\u00e91.12",
        "k>12e45 ~ k>13e45",
        "k>10:30:45.11 ~ k>10:30:45.12",
        "k>\"a 0.3 b\" ~ k>\"a N b\"",
        "0.3>x ~ N>x",
        "0.3,x ~ N,x",
        "k>0.3>a ~ k>N>b",
        "k>0.3>7 ~ k>N>8",
        "k>0.3/k>0.3 ~ k>N",
        "k>0.3/k>0.3/l>1 ~ k>N/l>1/l>1",
        "k>0.3/l>9.7 ~ k>9.7/l>N",
        "k>0.3>1.5/k>9.7>8.5 ~ k>N>8.5/k>9.7>1.5"
      })
  void aDifferenceUnderAnyTolerance(String stock, String other) throws Exception {
    assertEquals(Kind.DIFFERENT, ofText(stock, other).kind);
    criteria.tolerance = Tolerance.parse("0.5");
    assertEquals(Kind.DIFFERENT, verdict().kind);
    assertEquals(Kind.DIFFERENT, ofText(other, stock).kind);
  }

  @Test
  void theToleranceThatAReportNamesIsEnough() throws Exception {
    assertContains(ofText("k>1.23456", "k>1.23457").details.toString(), "relative 8.1e-06");
    criteria.tolerance = Tolerance.parse(" 8.1E-06");
    assertEquals(Kind.NOISE, verdict().kind);
    criteria.tolerance = Tolerance.parse("8.0e-06");
    assertEquals(Kind.DIFFERENT, verdict().kind);
    criteria.tolerance = Tolerance.parse("0");
    assertEquals(Kind.DIFFERENT, ofText("k>0.3", "k>N").kind);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1e-9", "1", "NaN", "Infinity", "1e999", "0,001", "1e-9f"})
  void aToleranceIsASmallShare(String text) {
    assertContains(
        assertThrows(WrongArgument.class, () -> Tolerance.parse(text)).getMessage(), "--tolerance");
  }

  @Test
  void theLargestNoiseIsReported() throws IOException {
    Verdict verdict = ofText("a>0.3/b>1.5/c>2.5", "a>N/b>1.5000000000000153/c>2.5");
    assertContains(verdict.headline(), "agree", "noise: 2,", "at most 1.1e-14");
    assertContains(verdict.details.toString(), "record 2", "1.5000000000000153");
  }

  @Test
  void noiseDoesNotHideTheRealDifference() throws IOException {
    Verdict verdict = ofText("a>0.3/b>0.3/c>1.5/d>0.3", "b>N/a>N/d>N/c>1.6");
    assertContains(verdict.headline(), "differ", "1 in stock's, 1 in the other", "noise: 3,");
    assertContains(verdict.details.toString(), "record 3", "c\t1.5", "c\t1.6");
  }

  @Test
  void noiseAcrossPartsAndFolders() throws IOException {
    Files.write(file("b/part-r-00001").toPath(), lines("b>N"));
    assertEquals(Kind.NOISE, ofText("a>1/b>0.3", "a>1").kind);
    Files.write(file("a/more/part").toPath(), lines("x/y"));
    Files.write(file("b/more/part").toPath(), lines("y/x"));
    assertEquals(Kind.NOISE_REORDERED, verdict().kind);
    Files.write(file("b/more/part").toPath(), lines("y/z"));
    assertEquals(Kind.DIFFERENT, verdict().kind);
  }

  /** All rows have one shape, and many have the same sum before the id that tells them apart. */
  @Test
  void noiseInMoreShuffledRowsThanFitInMemory() throws IOException {
    Random random = new Random(27);
    List<String> stock = new ArrayList<>();
    List<String> other = new ArrayList<>();
    for (int id = 0; id < 15_000; id++) {
      double sum = id % 2 == 0 ? 0.3 : random.nextGaussian();
      stock.add("k\t" + sum + "\t" + id);
      other.add("k\t" + (sum + (random.nextInt(3) - 1) * Math.ulp(sum)) + "\t" + id);
    }
    Collections.shuffle(other, random);
    assertEquals(Kind.NOISE_REORDERED, ofLines(stock, other).kind);
    stock.set(12_000, "k\t0.3\t12002");
    Verdict verdict = ofLines(stock, other);
    assertContains(verdict.headline(), "differ", "1 in stock's, 1 in the other");
    assertContains(verdict.details.toString(), "12002", "12000");
  }

  private void writePair(String name, Writable key, Writable value) throws IOException {
    try (SequenceFile.Writer out =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(new Path(file(name).toURI())),
            SequenceFile.Writer.keyClass(key.getClass()),
            SequenceFile.Writer.valueClass(value.getClass()))) {
      out.append(key, value);
    }
  }

  private Kind ofValues(Writable stock, Writable other) throws IOException {
    writePair("a/part", new Text("k"), stock);
    writePair("b/part", new Text("k"), other);
    return verdict().kind;
  }

  private static Writable entry(long count, double sum) {
    MapWritable map = new MapWritable();
    map.put(new LongWritable(count), new DoubleWritable(sum));
    return map;
  }

  @Test
  void sequenceFileValues() throws IOException {
    assertEquals(Kind.NOISE, ofValues(new DoubleWritable(0.3), new DoubleWritable(NOISY)));
    assertEquals(Kind.DIFFERENT, ofValues(new DoubleWritable(0.3), new DoubleWritable(0.3f)));
    assertEquals(Kind.DIFFERENT, ofValues(new DoubleWritable(1e15), new DoubleWritable(1e15 + 1)));
    assertEquals(Kind.DIFFERENT, ofValues(new DoubleWritable(1), new DoubleWritable(Double.NaN)));
    assertEquals(Kind.NOISE, ofValues(new FloatWritable(1.1f), new FloatWritable(1.1000001f)));
    assertEquals(Kind.DIFFERENT, ofValues(new FloatWritable(1.1f), new FloatWritable(1.10001f)));
    assertEquals(Kind.NOISE, ofValues(new Text("0.3"), new Text("" + NOISY)));
    assertEquals(Kind.NOISE, ofValues(entry(1L << 62, 0.3), entry(1L << 62, NOISY)));
    assertEquals(Kind.DIFFERENT, ofValues(entry(1L << 62, 0.3), entry((1L << 62) + 1, NOISY)));
  }

  @Test
  void aSequenceFilesKeyIsExactUnlessItIsTheRecord() throws IOException {
    for (Writable value : Arrays.asList(new Text("v"), NullWritable.get())) {
      writePair("a/part", new DoubleWritable(0.3), value);
      writePair("b/part", new DoubleWritable(NOISY), value);
      assertEquals(value instanceof Text ? Kind.DIFFERENT : Kind.NOISE, verdict().kind);
    }
  }

  private void writeAvro(String name, double key, String label, double sum, float mean)
      throws IOException {
    Schema schema =
        SchemaBuilder.record("Row")
            .fields()
            .requiredDouble("key")
            .requiredString("label")
            .optionalFloat("mean")
            .name("sums")
            .type(Schema.createMap(Schema.createArray(Schema.create(Schema.Type.DOUBLE))))
            .noDefault()
            .endRecord();
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.create(schema, file(name))
          .append(
              new GenericRecordBuilder(schema)
                  .set("key", key)
                  .set("label", label)
                  .set("mean", mean)
                  .set("sums", Collections.singletonMap("all", Arrays.asList(1.5, sum)))
                  .build());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0.3, 0.3, 0.30000000000000004, 1.1000001, NOISE",
    "0.3, 0.3, 0.3000001, 1.1, DIFFERENT",
    "0.3, 0.30000000000000004, 0.3, 1.1, DIFFERENT",
    "0.30000000000000004, 0.3, 0.3, 1.1, DIFFERENT"
  })
  void avro(double key, String label, double sum, float mean, Kind expected) throws IOException {
    writeAvro("a/part.avro", 0.3, "0.3", 0.3, 1.1f);
    writeAvro("b/part.avro", key, label, sum, mean);
    assertEquals(expected, verdict().kind);
  }
}
