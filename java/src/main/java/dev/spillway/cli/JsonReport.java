package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.gson.GsonBuilder;
import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import dev.spillway.internal.engine.BuildStamp;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A comparison's result for scripts. It is built from maps, which Hadoop 2's Gson can write. */
final class JsonReport {
  private final Map<String, Object> root = new LinkedHashMap<>();

  private JsonReport(String command, boolean agrees) {
    root.put("version", BuildStamp.RELEASE);
    root.put("command", command);
    root.put("agrees", agrees);
  }

  static JsonReport of(
      Report report, Tolerance tolerance, CompareFolders folders, boolean keepsOutputs) {
    JsonReport json = new JsonReport(report.command, report.isWell());
    json.root.putAll(of(report.verdict));
    json.root.put("double_tolerance", tolerance.ofDoubles);
    json.root.put("float_tolerance", tolerance.ofFloats);
    Map<String, Object> byFolder = new LinkedHashMap<>();
    report.folders.forEach((name, verdict) -> byFolder.put(name, of(verdict)));
    json.root.put("folders", byFolder);
    json.root.put("left_out", report.leftOut);
    json.root.put("notes", report.notes);
    json.root.put("stock", ofRun(report.stock, report.rows, row -> row.stock));
    json.root.put("spillway", ofRun(report.spillway, report.rows, row -> row.spillway));
    json.root.put("report_folder", folders.report.toString());
    json.root.put("outputs_folder", keepsOutputs ? folders.outputs.toString() : null);
    return json;
  }

  /** {@code folders} is null if none were made. */
  static JsonReport ofFailure(String command, String cause, CompareFolders folders) {
    JsonReport json = new JsonReport(command, false);
    json.root.put("verdict", "failed");
    json.root.put("summary", cause);
    json.root.put("report_folder", folders == null ? null : folders.report.toString());
    json.root.put("outputs_folder", folders == null ? null : folders.outputs.toString());
    return json;
  }

  private static Map<String, Object> of(Verdict verdict) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("verdict", verdict.kind.name().toLowerCase(Locale.ROOT));
    fields.put("summary", verdict.headline());
    fields.put("details", verdict.details);
    fields.put("records_only_in_stock", verdict.onlyInStock);
    fields.put("records_only_in_spillway", verdict.onlyInOther);
    fields.put("counts_are_estimates", verdict.isEstimate);
    fields.put("records_with_noise", verdict.noisyRecords);
    fields.put("largest_relative_noise", verdict.largestNoise);
    return fields;
  }

  private static Map<String, Object> ofRun(
      Figures run, List<Report.Row> rows, ToLongFunction<Report.Row> side) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Report.Row row : rows) {
      String name = row.name.toLowerCase(Locale.ROOT).replace(" time", " seconds");
      fields.put(name.replaceAll("\\W", "_"), row.unit.of(side.applyAsLong(row)));
    }
    fields.put("jobs", run.jobs.stream().map(JsonReport::of).collect(Collectors.toList()));
    return fields;
  }

  private static Map<String, Object> of(JobRecord job) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", job.get(Note.ID));
    fields.put("seconds", Report.Unit.SECONDS.of(job.get(Field.JOB_MILLIS)));
    fields.put("maps", job.get(Field.MAPS));
    fields.put("native_maps", job.get(Field.NATIVE_TASKS));
    fields.put("reduces", job.get(Field.REDUCES));
    fields.put("native_reduces", job.get(Field.NATIVE_REDUCES));
    fields.put("order", job.order());
    return fields;
  }

  byte[] bytes() {
    GsonBuilder gson = new GsonBuilder().setPrettyPrinting().serializeNulls().disableHtmlEscaping();
    StringWriter text = new StringWriter();
    gson.create().toJson(root, Terminal.forJson(text));
    return (text + "\n").getBytes(US_ASCII);
  }

  void print() {
    byte[] bytes = bytes();
    System.out.write(bytes, 0, bytes.length);
    System.out.flush();
  }
}
