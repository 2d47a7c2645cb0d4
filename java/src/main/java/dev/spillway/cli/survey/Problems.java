package dev.spillway.cli.survey;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The jobs and folders that a survey left out, or could not read whole. */
final class Problems {
  enum Kind {
    FAILED("Left out, failed"),
    KILLED("Left out, killed"),
    UNFINISHED("Left out, unfinished or cut off"),
    DAMAGED("Left out, cut off or damaged"),
    UNREADABLE("Left out, cannot be opened"),
    DUPLICATE("Left out, another copy of a job"),
    UNLISTED("Folders that cannot be listed"),
    NO_CONFIGURATION("Surveyed without a configuration");

    final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  static final class Problem {
    final String path;
    final String detail;

    private Problem(String path, String detail) {
      this.path = path;
      this.detail = detail;
    }
  }

  private final Map<Kind, List<Problem>> byKind = new EnumMap<>(Kind.class);

  void add(Kind kind, String path, String detail) {
    byKind.computeIfAbsent(kind, first -> new ArrayList<>()).add(new Problem(path, detail));
  }

  /** Holds only the kinds that occurred. */
  Map<Kind, List<Problem>> byKind() {
    return byKind;
  }

  /** One short line: a parser's message may quote a whole schema, and a server's its stack. */
  static String causeOf(Throwable failure) {
    String message = failure.getMessage();
    return message == null
        ? failure.getClass().getSimpleName()
        : Words.shortened(message.split("\n", 2)[0], 200);
  }
}
