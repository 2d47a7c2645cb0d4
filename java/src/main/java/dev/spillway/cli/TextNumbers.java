package dev.spillway.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the numbers in text. Digits inside a word, a date, an address or quotes are text. */
final class TextNumbers {
  /** Hive separates its fields with the first control characters. */
  private static final String SEPARATORS = "\\x01-\\x20,;:=|#";

  private static final String NOT_SECONDS = "(?<!\\d:\\d\\d:)";

  /** An id such as 12e45 has no point, and no sign in its exponent. */
  private static final String SCIENTIFIC = "\\d(?:\\.\\d++[eE][-+]?|e[-+])\\d{1,3}";

  private static final String PLAIN = "(?:0|[1-9]\\d*+)(?:\\.\\d++)?";

  private static final Pattern QUOTED_OR_NUMBER =
      Pattern.compile(
          String.format(
              "\"[^\"]*+\"|(?<![^%1$s(\\[{])%2$s(-?(?:%3$s|%4$s))(?![^%1$s)\\]}])",
              SEPARATORS, NOT_SECONDS, SCIENTIFIC, PLAIN));

  private TextNumbers() {}

  /**
   * A line's key says which record it is, so it stays exact. So does the first of several fields in
   * a line that has no key.
   */
  static void addLine(byte[] line, String separator, NumericRecord.Builder record)
      throws IOException {
    String text = new String(line, ISO_8859_1);
    String mark = new String(separator.getBytes(UTF_8), ISO_8859_1);
    int keyEnd = text.indexOf(mark);
    int valueStart = keyEnd + mark.length();
    // Streaming ends a line that has no value with the separator.
    if (keyEnd >= 0 && valueStart < line.length) {
      record.addExact(line, 0, valueStart);
      add(line, valueStart, record);
      return;
    }
    Matcher first = QUOTED_OR_NUMBER.matcher(text);
    boolean startsWithId = first.lookingAt() && !text.substring(first.end()).trim().isEmpty();
    int idEnd = startsWithId ? first.end() : 0;
    record.addExact(line, 0, idEnd);
    add(line, idEnd, record);
  }

  /** Takes the bytes from {@code start} on. */
  static void add(byte[] bytes, int start, NumericRecord.Builder record) throws IOException {
    // In this character set each byte is one character, even if it is not valid UTF-8.
    Matcher found =
        QUOTED_OR_NUMBER.matcher(new String(bytes, ISO_8859_1)).region(start, bytes.length);
    int taken = start;
    while (found.find()) {
      if (found.group(1) != null) {
        record.addExact(bytes, taken, found.start());
        record.add(Quantity.parse(found.group(1)));
        taken = found.end();
      }
    }
    record.addExact(bytes, taken, bytes.length);
  }
}
