package dev.spillway.cli.survey;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.gson.stream.JsonWriter;
import dev.spillway.cli.Terminal;
import dev.spillway.internal.engine.BuildStamp;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** The report for programs. It is written as a stream, since it names every job. */
final class JsonReport {
  private final JsonWriter json;

  private JsonReport(Writer out) {
    json = new JsonWriter(out);
    json.setIndent("  ");
    json.setHtmlSafe(true);
  }

  static void write(Findings findings, OutputStream stream) throws IOException {
    Writer out = Terminal.forJson(new BufferedWriter(new OutputStreamWriter(stream, US_ASCII)));
    new JsonReport(out).findings(findings);
    out.append('\n').flush();
  }

  private void findings(Findings findings) throws IOException {
    json.beginObject();
    json.name("version").value(BuildStamp.RELEASE);
    json.name("histories").value(findings.histories);
    json.name("jobs").value(findings.jobs);
    json.name("from").value(findings.jobs == 0 ? null : instant(findings.period.getMin()));
    json.name("to").value(findings.jobs == 0 ? null : instant(findings.period.getMax()));
    seconds("container_seconds", findings.containerMillis);
    saving(findings.saving);
    seconds("saved_seconds", findings.savedMillis());
    json.name("groups").beginArray();
    for (Group group : findings.groups) {
      group(group);
    }
    json.endArray();
    problems(findings.problems);
    json.endObject();
  }

  private void group(Group group) throws IOException {
    json.beginObject();
    json.name("name").value(group.name);
    json.name("user").value(group.user);
    json.name("code").value(group.code);
    json.name("runs").value(group.runs.size());
    json.name("spillway_runs").value(group.spillwayRuns());
    seconds("container_seconds", group.containerMillis);
    seconds("sort_and_shuffle_seconds", group.sortAndShuffleMillis());
    saving(group.saving);
    json.name("measured");
    if (group.change.isPresent()) {
      change(group.change.get());
    } else {
      json.nullValue();
    }
    json.name("fallback_maps").value(group.sum(run -> run.fallbackMaps));
    json.name("fallback_reducers").value(group.sum(run -> run.fallbackReducers));
    json.name("notes").beginObject();
    for (Map.Entry<Note, String> note : group.notes().entrySet()) {
      json.name(key(note.getKey())).value(note.getValue());
    }
    json.endObject().name("job_ids").beginArray();
    for (History run : group.runs) {
      json.value(run.id);
    }
    json.endArray().endObject();
  }

  private void saving(Saving saving) throws IOException {
    json.name("would_save_seconds").beginObject();
    seconds("low", saving.low);
    seconds("likely", saving.likely);
    seconds("high", saving.high);
    json.endObject();
  }

  private void change(Change change) throws IOException {
    json.beginObject();
    json.name("stock_runs").value(change.stockRuns);
    json.name("spillway_runs").value(change.spillwayRuns);
    seconds("stock_seconds", change.stockMillis);
    seconds("spillway_seconds", change.spillwayMillis);
    json.name("change_percent").value(Math.round(10 * change.percent()) / 10.0);
    json.name("rough").value(change.isRough);
    json.endObject();
  }

  private void problems(Problems problems) throws IOException {
    json.name("problems").beginObject();
    for (Problems.Kind kind : Problems.Kind.values()) {
      json.name(key(kind)).beginArray();
      for (Problems.Problem problem :
          problems.byKind().getOrDefault(kind, Collections.emptyList())) {
        json.beginObject()
            .name("path")
            .value(problem.path)
            .name("detail")
            .value(problem.detail)
            .endObject();
      }
      json.endArray();
    }
    json.endObject();
  }

  private void seconds(String name, double millis) throws IOException {
    json.name(name).value(BigDecimal.valueOf(Math.round(millis), 3));
  }

  private static String instant(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }

  private static String key(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
