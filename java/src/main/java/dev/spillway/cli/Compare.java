package dev.spillway.cli;

import java.util.List;
import java.util.ListIterator;
import org.apache.hadoop.fs.Path;

/** The {@code compare} command. */
final class Compare {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar compare [OPTION...] JOB.jar [MainClass] ARGUMENT...",
          "",
          "Runs your job twice, on stock Hadoop and then with Spillway, so whatever else the",
          "job does happens twice too. Write {out} in its arguments for a fresh output folder.",
          "Tells whether the outputs agree, and shows the figures side by side.",
          "",
          "  --outputs-in FOLDER   Where to make the folder for both outputs (by default, your"
              + " home",
          "                        on the default file system).",
          "  --only map|reduce     Tries that side of Spillway alone, instead of both. In a Tez",
          "                        DAG, the sides are the sorted outputs and the sorted inputs.",
          "  --keep                Keeps outputs that agree. Others are always kept.",
          "  --control             If the outputs differ, runs the job a third time, on stock with",
          "                        another buffer size, to see whether stock agrees with itself.",
          "  --exclude PATH        Leaves out a folder or file under {out}, such as temp or"
              + " 'tmp-*'.",
          "                        It can be given several times.",
          "  --tolerance SHARE     The largest relative difference between two numbers with a",
          "                        fraction that is noise. 0 makes them exact. By default it is",
          "                        1e-12 for doubles, and 1e-6 for binary floats.",
          "  --json                Prints the report as JSON.",
          Program.OPTIONS_HELP,
          "",
          "The page and the logs go to a new folder in the current one. It exits with 0 only if",
          "Spillway really ran, and the outputs hold the same records, in any order and apart from",
          "floating-point noise. Whole numbers, text and keys must be the same exactly.",
          "",
          "Example: hadoop jar spillway.jar compare examples.jar wordcount /books {out}");

  private Compare() {}

  static boolean run(List<String> arguments) throws WrongArgument, InterruptedException {
    Program program = new Program();
    Comparison comparison = new Comparison(program);
    ListIterator<String> rest = arguments.listIterator();
    while (rest.hasNext() && arguments.get(rest.nextIndex()).startsWith("-")) {
      String option = rest.next();
      if (option.equals("--help") || option.equals("-h")) {
        System.out.println(HELP);
        return true;
      } else if (option.equals("--control")) {
        comparison.hasControl = true;
      } else if (option.equals("--keep")) {
        comparison.keepsOutputs = true;
      } else if (option.equals("--json")) {
        comparison.printsJson = true;
      } else if (option.equals("--tolerance")) {
        comparison.criteria.tolerance = Tolerance.parse(WrongArgument.valueOf(option, rest));
      } else if (option.equals("--exclude")) {
        comparison.criteria.exclusions.add(new Exclusion(WrongArgument.valueOf(option, rest)));
      } else if (option.equals("--only")) {
        comparison.sides = Sides.one(WrongArgument.valueOf(option, rest));
      } else if (option.equals("--outputs-in")) {
        comparison.outputParent = new Path(WrongArgument.valueOf(option, rest));
      } else if (!program.takeOption(option, rest)) {
        throw new WrongArgument(
            "compare has no option " + option + "; the job's own follow its jar");
      }
    }
    program.takeArguments("compare", arguments.subList(rest.nextIndex(), arguments.size()));
    if (program.arguments.stream()
        .skip(1)
        .noneMatch(argument -> argument.contains(Comparison.OUT))) {
      throw new WrongArgument(
          "the job runs twice, so write " + Comparison.OUT + " for its output folder");
    }
    return comparison.run();
  }
}
