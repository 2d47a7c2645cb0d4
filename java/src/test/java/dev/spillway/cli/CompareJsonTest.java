package dev.spillway.cli;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import dev.spillway.rig.Jars;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.streaming.HadoopStreaming;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a script learns from {@code compare --json}. */
class CompareJsonTest {
  private static final String AWKWARD = "a \"b\" <c> \\d";

  @TempDir Path folder;
  private Commands commands;

  @BeforeEach
  void prepare() throws IOException {
    commands = new Commands(folder);
    // Only standard output is JSON.
    Collections.addAll(commands.jvm.launcher, "sh", "-c", "exec \"$@\" 2>errors", "sh");
  }

  private JsonObject compare(int exitCode, String... arguments) throws Exception {
    return new Gson().fromJson(commands.run(exitCode, arguments), JsonObject.class);
  }

  @Test
  void aStreamingSumAgreesApartFromNoise() throws Exception {
    Random random = new Random(27);
    Files.write(
        folder.resolve("sales"),
        IntStream.range(0, 10_000)
            .mapToObj(row -> "DoubleValueSum:" + random.nextInt(500) + "\t" + random.nextDouble())
            .collect(Collectors.toList()));
    String arguments = " -input sales -output {out} -mapper cat -reducer aggregate";
    String jar =
        Files.copy(Jars.of(HadoopStreaming.class), folder.resolve("streaming.jar"))
            .getFileName()
            .toString();
    JsonObject report = compare(0, ("compare --json " + jar + arguments).split(" "));

    assertTrue(report.get("agrees").getAsBoolean());
    JsonObject output = report.getAsJsonObject("folders").getAsJsonObject("{out}");
    assertEquals("noise", output.get("verdict").getAsString());
    assertTrue(output.get("records_with_noise").getAsInt() > 50);
    double noise = report.get("largest_relative_noise").getAsDouble();
    assertTrue(noise > 1e-16 && noise < 1e-14, report.toString());
    assertTrue(report.getAsJsonObject("stock").get("vcore_seconds").isJsonNull());
    assertTrue(report.get("outputs_folder").isJsonNull());
    File saved = new File(report.get("report_folder").getAsString());
    assertTrue(saved.getName().matches("spillway-compare-\\d{4}-\\d\\d-\\d\\d-\\d{6}-streaming"));
    assertTrue(new File(saved, "report.json").isFile());
  }

  @Test
  void aUsersTextStaysExactAndCannotDriveATerminal() {
    String odd = "\033[2J\u009b1m\u202e\u00e9\ud83d\ude00";
    String text = new String(JsonReport.ofFailure(odd, "stopped", null).bytes(), UTF_8);
    assertTrue(text.matches("[ -~\\n]*"), text);
    assertEquals(odd, new Gson().fromJson(text, JsonObject.class).get("command").getAsString());
  }

  @Test
  void aFailureSaysWhatItLeftBehind() throws Exception {
    JsonObject report = compare(1, "compare", "--json", "job.jar", "no.Such", AWKWARD, "{out}");
    assertFalse(report.get("agrees").getAsBoolean());
    assertEquals("failed", report.get("verdict").getAsString());
    assertEquals("job.jar no.Such " + AWKWARD + " {out}", report.get("command").getAsString());
    String logs = report.get("report_folder").getAsString();
    String outputs = report.get("outputs_folder").getAsString();
    assertTrue(new File(logs, "stock.log").isFile() && new File(URI.create(outputs)).isDirectory());
    assertContains(
        String.join("\n", Files.readAllLines(folder.resolve("errors"))),
        "exited with 1",
        "left behind: the logs, in " + logs,
        outputs);
  }
}
