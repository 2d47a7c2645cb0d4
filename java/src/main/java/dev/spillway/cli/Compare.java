package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.ListIterator;
import org.apache.hadoop.conf.Configuration;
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
          "  --only map|reduce     Tries that side of Spillway alone, instead of both.",
          "  --keep                Keeps outputs that agree. Others are always kept.",
          "",
          "The page and the logs go to a new folder in the current one. It exits with 1 unless the",
          "outputs hold the same records and Spillway really ran.",
          "",
          "Example: hadoop jar spillway.jar compare examples.jar wordcount /books {out}");

  private Compare() {}

  static boolean run(List<String> arguments)
      throws WrongArgument, IOException, InterruptedException {
    Comparison comparison = new Comparison(new Configuration());
    ListIterator<String> rest = arguments.listIterator();
    while (rest.hasNext() && arguments.get(rest.nextIndex()).startsWith("-")) {
      String option = rest.next();
      if (option.equals("--help") || option.equals("-h")) {
        System.out.println(HELP);
        return true;
      } else if (option.equals("--keep")) {
        comparison.keepsOutputs = true;
      } else if (option.equals("--only")) {
        comparison.sides = Sides.one(WrongArgument.valueOf(option, rest));
      } else if (option.equals("--outputs-in")) {
        comparison.outputParent = new Path(WrongArgument.valueOf(option, rest));
      } else {
        throw new WrongArgument(
            "compare has no option " + option + "; the job's own follow its jar");
      }
    }
    List<String> job = arguments.subList(rest.nextIndex(), arguments.size());
    if (job.isEmpty()) {
      throw new WrongArgument("compare needs the job's jar");
    }
    if (!new File(job.get(0)).isFile()) {
      throw new WrongArgument("no local file " + job.get(0));
    }
    if (job.stream().skip(1).noneMatch(argument -> argument.contains(Comparison.OUT))) {
      throw new WrongArgument(
          "the job runs twice, so write " + Comparison.OUT + " for its output folder");
    }
    return comparison.run(job);
  }
}
