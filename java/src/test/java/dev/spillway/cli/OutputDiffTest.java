package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.NameAndTime;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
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
  @TempDir File folder;

  private Path file(String name) {
    return new Path(folder.toURI() + name);
  }

  private void assertVerdict(boolean agrees, String... parts) throws IOException {
    Verdict verdict = new OutputDiff(conf, file("a"), file("b")).verdict();
    assertContains(String.join("\n", verdict.lines), parts);
    assertEquals(agrees, verdict.agrees);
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
    "part, x||, x|, false, (the file has ended)",
    "part, PAR1~x, PAR1~y, false, cannot read",
    "part, PAR1~x, PAR1~x, true, byte for byte",
    "_SUCCESS, x, y, false, nothing to compare"
  })
  void files(String name, String first, String second, boolean agrees, String finding)
      throws IOException {
    write("a/" + name, first.replace('|', '\n').replace('~', '\0'));
    write("b/" + name, second.replace('|', '\n').replace('~', '\0'));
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
}
