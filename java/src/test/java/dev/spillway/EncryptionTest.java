package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.SpillKey;
import dev.spillway.rig.TaskLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Encrypted intermediate data, read back as the stock reducer reads it. */
class EncryptionTest {
  private static final Feed SECRETS =
      Feed.of(60_000, 3, random -> new Text("top secret " + random.nextInt()));

  @ParameterizedTest
  @CsvSource({
    "AES, 128,",
    "AES, 192, Snappy",
    "AES, 256, Gzip",
    "AES, 128, dev.spillway.CodecTest$Prefixed",
    "SM4, 128,",
    "SM4, 128, Lz4"
  })
  void agreesWithStock(String cipher, int bits, String codec) throws Exception {
    JobConf job =
        Outcome.job(
            Text.class, 4, "hadoop.security.crypto.cipher.suite", cipher + "/CTR/NoPadding");
    if (cipher.equals("SM4")) {
      job.set("hadoop.security.crypto.jce.provider", "BC");
    }
    SpillKey.install(job, bits);
    assertTrue(
        Agreement.withStock(codec == null ? job : CodecTest.compressing(job, codec), SECRETS)
            .hasSpilled());
  }

  @Test
  void noPlaintextReachesTheDiskAndNoKeyTheLog() throws Exception {
    JobConf job = Outcome.job(Text.class, 3);
    byte[] key = SpillKey.install(job, 128);
    TaskLog log = new TaskLog();
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(MapTaskRig.SPILLWAY, SECRETS.then(collector -> assertNoPlaintext(rig)));
      assertNoPlaintext(rig);
    } finally {
      log.close();
    }
    assertContains(log.toString(), "native AES");
    for (String form :
        Arrays.asList(
            StringUtils.byteToHexString(key),
            Arrays.toString(key),
            Base64.getEncoder().encodeToString(key))) {
      assertFalse(log.toString().contains(form));
    }
  }

  private static void assertNoPlaintext(MapTaskRig rig) throws IOException {
    assertTrue(rig.files().size() > 1);
    for (Path file : rig.files()) {
      assertFalse(new String(Files.readAllBytes(file), ISO_8859_1).contains("top secret"));
    }
  }

  @Test
  void aKeyThatAesCannotTakeIsRefused() throws Exception {
    JobConf job = Outcome.job(Text.class, 3);
    SpillKey.install(job, 64);
    assertFailsWith(() -> Outcome.ofSpillway(job, SECRETS), "64 bits", "key-size-bits");
  }
}
