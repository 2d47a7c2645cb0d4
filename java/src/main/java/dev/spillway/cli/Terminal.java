package dev.spillway.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import org.apache.hadoop.http.HtmlQuoting;

/** Prints lines in which a user's text can neither break the line nor drive the terminal. */
public final class Terminal {
  private Terminal() {}

  public static String plain(String text) {
    return text.replace("\t", "\\t").replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }

  /** Passes JSON on to {@code out} with the same meaning, but in printable ASCII. */
  public static Writer forJson(Writer out) {
    return new AsciiJson(out);
  }

  public static void print(String line) {
    System.out.println(plain(line));
  }

  public static void progress(String line) {
    System.err.println(plain(line));
  }

  public static void error(String message) {
    System.err.println("spillway: " + plain(message));
  }

  /** A plain {@code IOException} has a message that was written for the user. */
  static String describe(Exception failure) {
    return failure.getClass() == IOException.class ? failure.getMessage() : failure.toString();
  }

  /** Formats a piece of a page, in which every argument stays text. */
  public static String formatHtml(String pattern, Object... arguments) {
    Object[] escaped =
        Arrays.stream(arguments)
            .map(text -> HtmlQuoting.quoteHtmlChars(plain(text.toString())))
            .toArray();
    return String.format(pattern, escaped);
  }
}
