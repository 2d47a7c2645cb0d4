package dev.spillway.cli.survey;

import dev.spillway.cli.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The report for a terminal. */
final class TableReport extends Report {
  /** One long user name must not push every row's job off the screen. */
  private static final int WIDEST_COLUMN = 24;

  @Override
  void heading(String text) {
    Terminal.print("");
    Terminal.print(text);
  }

  @Override
  void paragraph(String text) {
    Terminal.print(text);
  }

  /** The table's figures stand for the chart. */
  @Override
  void chart(List<Group> groups) {
    Terminal.print("");
  }

  @Override
  void table(List<Column> columns, List<List<String>> rows) {
    List<List<String>> lines = new ArrayList<>(rows);
    if (columns.size() > 1) {
      lines.add(0, columns.stream().map(column -> column.title).collect(Collectors.toList()));
    }
    int last = columns.size() - 1;
    StringBuilder format = new StringBuilder("  ");
    for (int at = 0; at < last; at++) {
      int width = 1;
      for (List<String> line : lines) {
        width = Math.max(width, Math.min(WIDEST_COLUMN, line.get(at).length()));
      }
      format.append(columns.get(at).isFigure ? "%" : "%-").append(width).append("s  ");
    }
    for (List<String> line : lines) {
      Terminal.print(String.format(format + "%s", line.toArray()));
      line.subList(last + 1, line.size()).forEach(more -> Terminal.print("      - " + more));
    }
  }
}
