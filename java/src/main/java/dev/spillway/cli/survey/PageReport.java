package dev.spillway.cli.survey;

import dev.spillway.cli.Terminal;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The report as one page that loads nothing and runs no script. */
final class PageReport extends Report {
  private static final int MOST_BARS = 20;
  private static final String HEAD =
      String.join(
          "\n",
          "<!DOCTYPE html><html lang='en'><meta charset='utf-8'>",
          "<meta http-equiv='Content-Security-Policy'",
          " content=\"default-src 'none'; style-src 'unsafe-inline'\">",
          "<meta name='viewport' content='width=device-width'><title>Spillway survey</title>",
          "<style>",
          "body{font:15px/1.45 system-ui,sans-serif;max-width:72em;margin:2em auto;padding:0 1em}",
          "h2{font-size:1.25em;margin:1.6em 0 .3em}.rows{overflow-x:auto}",
          "table{border-collapse:collapse;width:100%}tr{border-bottom:1px solid #ddd}",
          "td,th{padding:.35em .6em;text-align:left;vertical-align:top;unicode-bidi:plaintext}",
          "td{overflow-wrap:anywhere;min-width:7em}td:last-child{min-width:18em}",
          "td.figure{white-space:nowrap;min-width:0}.figure{text-align:right;width:1%}",
          "small{display:block;color:#7a4f00}figure{margin:1.2em 0}svg{display:block}",
          ".bars{display:grid;grid-template-columns:minmax(0,2fr) 3fr max-content;gap:.3em .8em}",
          ".bars span{white-space:nowrap;overflow:hidden;text-overflow:ellipsis}",
          "figcaption{margin-bottom:.6em}figcaption svg{display:inline;margin:0 .3em 0 .8em}",
          ".whole{fill:#d5d9de}.high{fill:#7db4ec}.low{fill:#0b5cad}",
          "</style><h1>Spillway survey</h1>\n");

  private final Writer out;

  PageReport(Writer out) {
    this.out = out;
  }

  @Override
  void write(Findings findings, int top) throws IOException {
    out.write(HEAD);
    super.write(findings, top);
    add("</html>");
  }

  @Override
  void heading(String text) throws IOException {
    add("<h2>%s</h2>", text);
  }

  @Override
  void paragraph(String text) throws IOException {
    add("<p>%s</p>", text);
  }

  @Override
  void chart(List<Group> groups) throws IOException {
    Group[] gaining =
        groups.stream()
            .filter(group -> group.saving.high > 0)
            .limit(MOST_BARS)
            .toArray(Group[]::new);
    if (gaining.length == 0) {
      return;
    }
    double longest =
        Arrays.stream(gaining).mapToLong(group -> group.containerMillis).max().getAsLong();
    String key = "<svg width='12' height='12'><rect class='%s' width='12' height='12'/></svg>%s";
    add("<figure><figcaption>");
    add(key, "low", "Low estimate of the saving");
    add(key, "high", "High estimate");
    add(key, "whole", "Container time");
    add("</figcaption><div class='bars'>");
    for (Group group : gaining) {
      add("<span title='%1$s'>%1$s</span>", group.title());
      add("<svg width='100%%' height='20' aria-hidden='true'>");
      bar("whole", group.containerMillis / longest);
      bar("high", group.saving.high / longest);
      bar("low", group.saving.low / longest);
      add("</svg><span>%s</span>", Words.time(group.saving));
    }
    add("</div></figure>");
  }

  private void bar(String style, double share) throws IOException {
    add(
        "<rect class='%s' height='20' width='%s'/>",
        style, String.format(Locale.ROOT, "%.2f%%", 100 * share));
  }

  @Override
  void table(List<Column> columns, List<List<String>> rows) throws IOException {
    add("<div class='rows'><table>");
    if (columns.size() > 1) {
      add("<tr>");
      for (Column column : columns) {
        add(column.isFigure ? "<th class='figure'>%s" : "<th>%s", column.title);
      }
    }
    for (List<String> row : rows) {
      add("<tr>");
      for (int at = 0; at < row.size(); at++) {
        if (at >= columns.size()) {
          add("<small>%s</small>", row.get(at));
        } else {
          add(columns.get(at).isFigure ? "<td class='figure'>%s" : "<td>%s", row.get(at));
        }
      }
    }
    add("</table></div>");
  }

  /** Every argument is escaped. */
  private void add(String pattern, String... arguments) throws IOException {
    out.append(Terminal.formatHtml(pattern, (Object[]) arguments)).append('\n');
  }
}
