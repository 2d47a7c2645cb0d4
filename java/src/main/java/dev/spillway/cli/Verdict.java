package dev.spillway.cli;

import java.util.ArrayList;
import java.util.List;

/** Whether two outputs hold the same records, and the lines that say so. */
final class Verdict {
  final boolean agrees;
  final List<String> lines;

  Verdict(boolean agrees, String headline, List<String> details) {
    this.agrees = agrees;
    lines = new ArrayList<>(details);
    lines.add(0, headline);
  }
}
