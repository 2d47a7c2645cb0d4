package dev.spillway.cli;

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
}
