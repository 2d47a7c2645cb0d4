package dev.spillway.cli;

/** A report as one page that loads nothing and runs no script. */
final class HtmlPage {
  private static final String HEAD =
      String.join(
          "\n",
          "<!DOCTYPE html><html lang='en'><meta charset='utf-8'>",
          "<meta name='viewport' content='width=device-width'><title>Stock and Spillway</title>",
          "<style>",
          "body{font:16px/1.5 system-ui,sans-serif;max-width:52em;margin:2em auto;padding:0 1em}",
          "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#f3f4f6;padding:.6em}",
          "table{border-collapse:collapse;width:100%}td,th{padding:.5em;text-align:right}",
          "tr{border-bottom:1px solid #ddd}th:first-child{text-align:left}svg{display:block}",
          ".agrees{color:#17702f}.moved{color:#8a5a00}.differs{color:#b3261e}",
          ".stock{color:#6b7480;fill:#9aa3ad}.spillway{color:#0b6bcb;fill:#0b6bcb}",
          "</style><h1>Stock and Spillway</h1>\n");

  private final StringBuilder html = new StringBuilder(HEAD);

  private HtmlPage() {}

  static String of(Report report) {
    HtmlPage page = new HtmlPage();
    page.add("<pre>%s</pre>", report.command);
    Verdict verdict = report.verdict;
    page.add("<h2 class='%s'>%s</h2>", styleOf(verdict), verdict.headline());
    if (!verdict.details.isEmpty()) {
      page.add("<pre>");
      verdict.details.forEach(line -> page.add("%s", line));
      page.add("</pre>");
    }
    if (report.folders.size() > 1) {
      report.folders.forEach(page::addFolder);
    }
    report.notes.forEach(note -> page.add("<p>%s</p>", note));
    page.add("<table><tr><th><th class='stock'>stock<th class='spillway'>Spillway<th>ratio");
    page.add("<th style='width:40%%'>shorter is better");
    report.rows.forEach(page::addRow);
    page.add("</table><p>Each figure is summed over the run's jobs. Map and reduce time are");
    page.add("those of all such tasks; CPU time and spilled records cover both kinds.");
    page.add("Vcore-seconds and MB-seconds are those of the tasks&#39; containers.</p>");
    page.add("<table><tr><th>Job, in Spillway&#39;s run<th class='stock'>stock");
    page.add("<th class='spillway'>Spillway<th>order");
    report.jobs.forEach(cells -> page.add("<tr><th>%s<td>%s<td>%s<td>%s", (Object[]) cells));
    page.add("</table></html>");
    return page.html.toString();
  }

  private static String styleOf(Verdict verdict) {
    return verdict.isHarmless() ? "agrees" : verdict.hasSameRecords() ? "moved" : "differs";
  }

  private void addFolder(String name, Verdict verdict) {
    add(
        "<p><code>%s</code> <span class='%s'>%s</span>",
        name, styleOf(verdict), verdict.headline());
  }

  private void addRow(Report.Row row) {
    add(
        "<tr><th>%s<td>%s<td>%s<td>%s",
        row.name, row.show(row.stock), row.show(row.spillway), row.ratio());
    long longest = Math.max(1, Math.max(row.stock, row.spillway));
    add("<td><svg width='100%%' height='30' role='img' aria-label='%s'>", row.name);
    add("<rect class='stock' height='14' width='%s%%'/>", 100 * row.stock / longest);
    add(
        "<rect class='spillway' y='16' height='14' width='%s%%'/></svg>",
        100 * row.spillway / longest);
  }

  /** Every argument is escaped. */
  private void add(String pattern, Object... arguments) {
    html.append(Terminal.formatHtml(pattern, arguments)).append('\n');
  }
}
