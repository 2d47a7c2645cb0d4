package dev.spillway.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.GlobPattern;

/** The value of {@code --exclude}: a path under the output folder, with Hadoop's wildcards. */
final class Exclusion {
  private final String text;
  private final List<GlobPattern> steps = new ArrayList<>();

  Exclusion(String text) throws WrongArgument {
    this.text = text;
    if (text.trim().isEmpty() || text.startsWith("/")) {
      throw new WrongArgument("--exclude takes a path under {out}, not \"" + text + "\"");
    }
    String rest =
        text.startsWith(Comparison.OUT) ? text.substring(Comparison.OUT.length()) : "/" + text;
    try {
      for (String step : (Comparison.OUT_FOLDER + rest).split("/+")) {
        if (!step.equals(".")) {
          steps.add(new GlobPattern(step));
        }
      }
    } catch (RuntimeException malformed) {
      // Its class differs between Hadoop's releases.
      throw new WrongArgument("--exclude cannot use " + text + ": " + malformed.getMessage());
    }
  }

  /** Takes a path from a run's folder on, such as {@code /out/temp}. */
  boolean matches(String path) {
    String[] names = path.substring(1).split("/");
    return names.length == steps.size()
        && IntStream.range(0, names.length).allMatch(at -> steps.get(at).matches(names[at]));
  }

  @Override
  public String toString() {
    return text;
  }
}
