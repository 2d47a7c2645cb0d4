package dev.spillway.cli;

import java.io.IOException;
import java.io.Writer;

/**
 * Gson leaves all above ASCII as it is, and some of that drives a terminal. Such a character can
 * only be in a string, where its escape means the same.
 */
final class AsciiJson extends Writer {
  private final Writer out;

  AsciiJson(Writer out) {
    this.out = out;
  }

  @Override
  public void write(char[] text, int start, int length) throws IOException {
    for (int at = start; at < start + length; at++) {
      if (text[at] > '~') {
        out.write(String.format("\\u%04x", (int) text[at]));
      } else {
        out.write(text[at]);
      }
    }
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
