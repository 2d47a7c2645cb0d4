package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.NameAndTime;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How two outputs are told apart. */
class OutputDiffTest {
  private final Configuration conf = new Configuration();
  private final Criteria criteria = new Criteria();
  @TempDir File folder;

  private Path file(String name) {
    return new Path(folder.toURI() + name);
  }

  private OutputDiff diff() throws IOException {
    return new OutputDiff(conf, criteria, file("a"), file("b"));
  }

  private void assertVerdict(boolean agrees, String... parts) throws IOException {
    Verdict verdict = diff().verdict();
    assertContains(verdict.headline() + String.join("\n", verdict.details), parts);
    assertEquals(verdict.headline().startsWith("The outputs agree"), verdict.isHarmless());
    assertEquals(agrees, verdict.hasSameRecords());
  }

  private void write(String name, String text) throws IOException {
    OutputStream stored = FileSystem.getLocal(conf).create(file(name));
    try (OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(stored) : stored) {
      out.write(text.getBytes(UTF_8));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "part, x|y|, x|y|, true, byte for byte",
    "part, x|y|, y|x|, true, in another order",
    "part.gz, x|y|z|, x|z|y|, true, record 2 of /part.gz",
    "part, x|y|y|, x|x|y|, false, The outputs differ",
    "part, k>1|k>2|l>3|, k>2|k>1|l>3|, true, moved only among equal keys",
    "part, k>1|l>2|k>3|, k>3|l>2|k>1|, true, not only among equal keys",
    "part, k>1|k>2|l>3|m>4|, k>2|k>1|m>4|l>3|, true, record 3 of",
    "part, a|b|c|d|, x|a|d|, false, '2 in stock''s, 1 in the other'",
    "part, a|b|c|, b|a|d|, false, record 3 of",
    "part, x||, x|, false, (the file has ended)",
    "part, PAR1~x, PAR1~y, false, cannot read",
    "part, PAR1~x, PAR1~x, true, byte for byte",
    "_SUCCESS, x, y, false, nothing to compare"
  })
  void files(String name, String first, String second, boolean agrees, String finding)
      throws IOException {
    write("a/" + name, first.replace('>', '\t').replace('|', '\n').replace('~', '\0'));
    write("b/" + name, second.replace('>', '\t').replace('|', '\n').replace('~', '\0'));
    assertVerdict(agrees, finding);
  }

  @Test
  void aFileOnOneSideOnly() throws IOException {
    write("a/part", "x");
    write("b/part", "x");
    write("b/more/part", "x");
    assertVerdict(false, "Only Spillway wrote /more/part");
  }

  private void writePairs(String name, String type, String... keys) throws IOException {
    try (SequenceFile.Writer out =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(file(name)),
            SequenceFile.Writer.keyClass(Text.class),
            SequenceFile.Writer.valueClass(NameAndTime.class),
            SequenceFile.Writer.compression(
                SequenceFile.CompressionType.valueOf(type), new DefaultCodec()))) {
      for (String key : keys) {
        out.append(new Text(key), new NameAndTime(key, 1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "RECORD", "BLOCK"})
  void sequenceFiles(String type) throws IOException {
    writePairs("a/part", type, "x", "y");
    writePairs("b/part", type, "x", "y");
    assertVerdict(true, "record for record");
    writePairs("b/part", type, "y", "x");
    assertVerdict(true, "in another order");
    writePairs("b/part", type, "x", "z");
    assertVerdict(false, "record 2", "y -> bytes 0179", "z -> bytes 017a");
  }

  @ParameterizedTest
  @CsvSource({
    "part-r-00001, a|, b|c|, true, 'in other part files, and in the same order'",
    "part-r-00001, b|, a|c|, true, 'in other part files, and in another order'",
    "part-r-00001, a|, b|d|, false, '1 in stock''s, 1 in the other'",
    "other-r-00001, a|, b|c|, false, The outputs differ"
  })
  void recordsInOtherPartFiles(
      String name, String first, String second, boolean agrees, String finding) throws IOException {
    write("a/part-r-00000", "a\nb\n");
    write("a/" + name, "c\n");
    write("b/part-r-00000", first.replace('|', '\n'));
    write("b/" + name, second.replace('|', '\n'));
    assertVerdict(agrees, finding);
  }

  private void writeAvro(String name, String... pairs) throws IOException {
    Schema schema =
        SchemaBuilder.record("Pair")
            .fields()
            .requiredString("key")
            .requiredString("value")
            .endRecord();
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.create(schema, FileSystem.getLocal(conf).create(file(name)));
      for (String pair : pairs) {
        GenericData.Record record = new GenericData.Record(schema);
        record.put(0, pair.substring(0, 1));
        record.put(1, pair.substring(1));
        out.append(record);
      }
    }
  }

  @Test
  void avroFiles() throws IOException {
    writeAvro("a/part.avro", "k1", "k2");
    writeAvro("b/part.avro", "k1", "k2");
    assertVerdict(true, "record for record");
    writeAvro("b/part.avro", "k2", "k1");
    assertVerdict(true, "moved only among equal keys");
    writeAvro("b/part.avro", "k1", "k3");
    assertVerdict(false, "record 2", "\"value\": \"3\"");
  }

  @Test
  void manyDifferencesAreEstimated() {
    Balance balance = new Balance();
    for (int record = 0; record < 600_000; record++) {
      balance.add(Integer.toString(record).getBytes(UTF_8), 1);
    }
    assertEquals(600_000, balance.count(1), 6000);
    Verdict verdict = Verdict.IDENTICAL.withUnmatched(balance.count(1), 0, balance.isEstimate());
    assertContains(verdict.headline(), "has: about ");
  }

  @Test
  void onlyATasksNumberMakesAFileAPart() throws IOException {
    write("a/000000_0", "x\n");
    write("b/000001_0", "x\n");
    assertVerdict(true, "in other part files");
    write("a/2023.txt", "x\n");
    write("b/2024.txt", "x\n");
    assertVerdict(false, "Only stock wrote /2023.txt");
  }

  @Test
  void aSecondarySortsValuesMayNotMove() throws IOException {
    write("a/part", "k\t1\nk\t2\n");
    write("b/part", "k\t2\nk\t1\n");
    criteria.keysHaveInnerOrder = true;
    assertEquals(Verdict.Kind.REORDERED_IN_GROUPS, diff().verdict().kind);
  }

  private void writeResultAndTemporaryFolders() throws IOException {
    for (String side : Arrays.asList("a", "b")) {
      write(side + "/out/result/part", "x\n");
      write(side + "/out/temp-" + side + "/deep/part", "x\n");
      write(side + "/out/result/temp-1/part", "x\n");
      write(side + "/out-2/part", side + "\n");
    }
  }

  @Test
  void eachFolderGetsAVerdict() throws IOException {
    writeResultAndTemporaryFolders();
    Map<String, Verdict> folders = diff().folders;
    assertEquals(
        "[{out}-2, {out}/result, {out}/result/temp-1, {out}/temp-a/deep, {out}/temp-b/deep]",
        folders.keySet().toString());
    assertEquals(Verdict.Kind.IDENTICAL, folders.get("{out}/result").kind);
    assertContains(folders.get("{out}-2").headline(), "differ", "1 in stock's, 1 in the other");
    assertVerdict(false, "2 in stock's, 2 in the other");
  }

  @Test
  void onlyWhatAnExclusionNamesIsLeftOut() throws Exception {
    writeResultAndTemporaryFolders();
    criteria.exclusions.add(new Exclusion("./temp-*/"));
    criteria.exclusions.add(new Exclusion("res"));
    assertVerdict(false, "/out-2/part");
    criteria.exclusions.add(new Exclusion("{out}-2"));
    assertVerdict(true, "byte for byte");
    assertEquals(
        Arrays.asList(
            "Left out, and not compared: {out}-2, {out}/temp-a, {out}/temp-b",
            "--exclude res matches nothing."),
        diff().exclusionNotes());
    criteria.exclusions.add(new Exclusion("*"));
    assertVerdict(false, "nothing to compare");
  }
}
