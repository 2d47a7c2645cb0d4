package dev.spillway.cli;

import dev.spillway.cli.survey.Survey;
import dev.spillway.internal.engine.BuildStamp;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The jar's entry point. It exits with 2 for a wrong argument, and otherwise as the command says.
 */
@InterfaceAudience.Private
public final class Main {
  private static final String HELP =
      String.join(
          "\n",
          "Usage: hadoop jar spillway.jar COMMAND [ARGUMENT...]",
          "",
          "  survey    Tells from the job history which jobs would gain, and what was saved.",
          "  run       Runs a job with Spillway.",
          "  doctor    Tells how Spillway would run a job on this node, or on every node.",
          "  compare   Runs a job on stock Hadoop and with Spillway, and compares.",
          "",
          "Each command has --help. --version prints the version and the commit.");

  private Main() {}

  /**
   * Runs a command.
   *
   * @param arguments the command's name, then its own
   * @throws Throwable whatever the user's program throws under {@code run}
   */
  public static void main(String[] arguments) throws Throwable {
    try {
      run(Arrays.asList(arguments));
    } catch (InvocationTargetException thrownByProgram) {
      throw thrownByProgram.getCause();
    } catch (WrongArgument wrong) {
      Terminal.error(wrong.getMessage() + " (see --help)");
      System.exit(2);
    } catch (IOException | InterruptedException | RuntimeException failure) {
      Terminal.error(Terminal.describe(failure));
      System.exit(1);
    }
  }

  private static void run(List<String> arguments)
      throws WrongArgument, IOException, InterruptedException, ReflectiveOperationException {
    if (arguments.isEmpty()) {
      throw new WrongArgument("name a command: survey, run, doctor or compare");
    }
    List<String> rest = arguments.subList(1, arguments.size());
    switch (arguments.get(0)) {
      case "survey":
        System.exit(Survey.run(rest) ? 0 : 1);
        break;
      case "doctor":
        System.exit(Doctor.run(rest) ? 0 : 1);
        break;
      case "compare":
        System.exit(Compare.run(rest) ? 0 : 1);
        break;
      case "run":
        // The program decides when the JVM ends: its threads may outlive its main method.
        Run.run(rest);
        break;
      case "--version":
        System.out.println("Spillway " + BuildStamp.RELEASE);
        break;
      case "--help":
      case "-h":
        System.out.println(HELP);
        break;
      default:
        throw new WrongArgument(
            "no command " + arguments.get(0) + "; there are survey, run, doctor and compare");
    }
  }
}
