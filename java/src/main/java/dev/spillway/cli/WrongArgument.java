package dev.spillway.cli;

import java.util.Iterator;

/** A mistake on the command line. */
public final class WrongArgument extends Exception {
  private static final long serialVersionUID = 1;

  public WrongArgument(String message) {
    super(message);
  }

  public static String valueOf(String option, Iterator<String> arguments) throws WrongArgument {
    if (!arguments.hasNext()) {
      throw new WrongArgument(option + " needs a value");
    }
    return arguments.next();
  }
}
