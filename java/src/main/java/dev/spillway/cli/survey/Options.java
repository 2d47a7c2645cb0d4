package dev.spillway.cli.survey;

import dev.spillway.cli.WrongArgument;
import java.io.File;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The command line of {@code survey}. */
final class Options {
  static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar survey [OPTION...] PATH...",
          "",
          "Reads job histories, and ranks recurring jobs by the container time that Spillway",
          "would save. It changes nothing. A PATH is a .jhist file, a folder or a pattern, on any",
          "Hadoop file system. Each job's _conf.xml lies beside its history.",
          "",
          "  --json        Prints everything as JSON, instead of the table.",
          "  --html FILE   Also writes one page with a chart, to a local file.",
          "  --top N|all   Shows this many rows of each list in the table and the page (20).",
          "",
          "It names the jobs that it leaves out, and exits with 1 only if none is left.",
          "",
          "Example: hadoop jar spillway.jar survey --html survey.html /mr-history/done");

  final List<String> paths = new ArrayList<>();
  boolean printsJson;
  int top = 20;

  /** Null if no page is wanted. */
  File page;

  Options(List<String> arguments) throws WrongArgument {
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (argument.equals("--json")) {
        printsJson = true;
      } else if (argument.equals("--html")) {
        page = page(WrongArgument.valueOf(argument, rest));
      } else if (argument.equals("--top")) {
        top = top(WrongArgument.valueOf(argument, rest).trim());
      } else if (argument.startsWith("-")) {
        throw new WrongArgument("survey has no option " + argument);
      } else {
        paths.add(argument);
      }
    }
    if (paths.isEmpty()) {
      throw new WrongArgument("name the history's files or folders");
    }
  }

  /** A survey can take minutes, so a page that cannot be written is refused before it begins. */
  private static File page(String name) throws WrongArgument {
    File page = new File(name).getAbsoluteFile();
    // Whoever forgets the page's name must not lose the history that follows the option.
    if (page.isDirectory() || name.startsWith("-") || name.matches(".*(\\.jhist|_conf\\.xml)")) {
      throw new WrongArgument("--html takes the name of the page to write, not " + name);
    }
    if (!page.getParentFile().isDirectory()) {
      throw new WrongArgument("no local folder " + page.getParent() + " for the page");
    }
    if (!(page.exists() ? page : page.getParentFile()).canWrite()) {
      throw new WrongArgument("no permission to write " + page);
    }
    return page;
  }

  private static int top(String count) throws WrongArgument {
    if (count.equalsIgnoreCase("all")) {
      return Integer.MAX_VALUE;
    } else if (count.matches("0*[1-9]\\d{0,8}")) {
      return Integer.parseInt(count);
    }
    throw new WrongArgument("--top takes a number above 0 or all, not " + count);
  }
}
