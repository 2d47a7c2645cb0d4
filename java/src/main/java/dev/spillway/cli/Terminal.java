package dev.spillway.cli;

import java.io.IOException;

/** Prints lines in which a user's text can neither break the line nor drive the terminal. */
final class Terminal {
  private Terminal() {}

  static String plain(String text) {
    return text.replace("\t", "\\t").replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }

  static void print(String line) {
    System.out.println(plain(line));
  }

  static void progress(String line) {
    System.err.println(plain(line));
  }

  static void error(String message) {
    System.err.println("spillway: " + plain(message));
  }

  /** A plain {@code IOException} has a message that was written for the user. */
  static String describe(Exception failure) {
    return failure.getClass() == IOException.class ? failure.getMessage() : failure.toString();
  }
}
