package dev.spillway.cli;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** The jar's entry point. It exits with 0 if all is well, 1 if not, and 2 for a wrong argument. */
@InterfaceAudience.Private
public final class Main {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar COMMAND [ARGUMENT...]",
          "",
          "  doctor    Tells how Spillway would run a job on this node.",
          "  compare   Runs a job on stock Hadoop and with Spillway, and compares.",
          "",
          "Each command has --help.");

  private Main() {}

  /**
   * Runs a command.
   *
   * @param arguments the command's name, then its own
   */
  public static void main(String[] arguments) {
    int status;
    try {
      status = run(Arrays.asList(arguments)) ? 0 : 1;
    } catch (WrongArgument wrong) {
      Terminal.error(wrong.getMessage() + " (see --help)");
      status = 2;
    } catch (IOException | InterruptedException | RuntimeException failure) {
      Terminal.error(
          failure.getClass() == IOException.class ? failure.getMessage() : failure.toString());
      status = 1;
    }
    System.exit(status);
  }

  private static boolean run(List<String> arguments)
      throws WrongArgument, IOException, InterruptedException {
    if (arguments.isEmpty()) {
      throw new WrongArgument("name a command: doctor or compare");
    }
    List<String> rest = arguments.subList(1, arguments.size());
    switch (arguments.get(0)) {
      case "doctor":
        return Doctor.run(rest);
      case "compare":
        return Compare.run(rest);
      case "--help":
      case "-h":
        System.out.println(HELP);
        return true;
      default:
        throw new WrongArgument(
            "no command " + arguments.get(0) + "; there are doctor and compare");
    }
  }
}
