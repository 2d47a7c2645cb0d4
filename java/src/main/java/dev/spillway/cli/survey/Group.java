package dev.spillway.cli.survey;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** The runs of one recurring job. */
final class Group {
  /** From the first submitted to the last. */
  final List<History> runs;

  /** The job's name, or the pattern of its names if they vary. */
  final String name;

  final String user;

  /** What the job runs, or "". */
  final String code;

  final long containerMillis;
  final Saving saving;

  /** Present if the job ran both ways. */
  final Optional<Change> change;

  Group(List<History> runs) {
    this.runs = runs;
    runs.sort(Comparator.comparingLong(run -> run.submitTime));
    History last = latest();
    name =
        runs.stream().allMatch(run -> run.name.equals(last.name))
            ? last.name
            : NamePattern.of(last.name);
    user = last.user;
    code =
        runs.stream()
            .filter(run -> run.settings != null)
            .map(run -> run.settings.code.label)
            .findFirst()
            .orElse("");
    containerMillis = sum(History::containerMillis);
    saving = runs.stream().map(Estimate::of).reduce(Saving.NONE, Saving::plus);
    change = Change.of(runs);
  }

  History latest() {
    return runs.get(runs.size() - 1);
  }

  String title() {
    return (name.isEmpty() ? "(no name)" : name) + (code.isEmpty() ? "" : " [" + code + "]");
  }

  long sum(ToLongFunction<History> figure) {
    return runs.stream().mapToLong(figure).sum();
  }

  long spillwayRuns() {
    return runs.stream().filter(History::ranOnSpillway).count();
  }

  /** What the history measures of the sort and the shuffle. */
  long sortAndShuffleMillis() {
    return sum(run -> run.isMapOnly() ? 0 : run.mapSortMillis + run.shuffleMillis);
  }

  /** Each note that applies to any run, with the particulars of the last such run. */
  Map<Note, String> notes() {
    Map<Note, String> notes = new EnumMap<>(Note.class);
    int[] counts = new int[Note.values().length];
    for (History run : runs) {
      Map<Note, String> own = Note.on(run);
      notes.putAll(own);
      own.keySet().forEach(note -> counts[note.ordinal()]++);
    }
    notes.computeIfPresent(Note.FALLBACK, (note, advice) -> fallbacks() + "; " + advice);
    notes.replaceAll(
        (note, detail) -> {
          int count = counts[note.ordinal()];
          return count == runs.size()
              ? detail
              : detail + " (" + count + " of " + Words.count(runs.size(), "run") + ")";
        });
    return notes;
  }

  private String fallbacks() {
    return Words.count(sum(run -> run.fallbackMaps), "map")
        + " and "
        + Words.count(sum(run -> run.fallbackReducers), "reducer");
  }
}
