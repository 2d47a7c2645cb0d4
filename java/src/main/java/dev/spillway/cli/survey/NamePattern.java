package dev.spillway.cli.survey;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A name with {@code #} for whatever changes from run to run: dates, times, ids and numbers. */
final class NamePattern {
  private static final String START = "(?<![a-z0-9])";
  private static final String END = "(?![a-z0-9])";

  private static final Pattern UUID =
      pattern("\\p{XDigit}{8}(?:[-_]\\p{XDigit}{4}){3}[-_]\\p{XDigit}{12}");

  /** It needs a digit, since some words are spelt with the letters of hexadecimal alone. */
  private static final Pattern HASH = pattern(START + "(?=[a-f]*+\\d)\\p{XDigit}{6,}+" + END);

  /** The number of a stage tells a program's jobs apart, as in "(Stage-2)" or Crunch's "(2/3)". */
  private static final Pattern NUMBER =
      pattern(
          "((?<![a-z])(?:stage|step|phase)[-_"
              + " ]?\\d{1,2}(?![-/.]?\\d)|\\(\\d{1,2}/\\d{1,2}\\)$)|\\d+");

  private static final String CALENDAR_WORD =
      "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
          + "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
          + "|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
          + "|[ap]m|utc|gmt|[ecmp][sd]t|ces?t|bst)(?![a-z])";

  private static final String SEPARATOR = "[-_/:.,+ ]{0,2}";

  /** Numbers in a row, with the words of a date among them, are one thing that changes. */
  private static final Pattern DATE =
      pattern(
          ("(?:(?<![a-z])" + CALENDAR_WORD + SEPARATOR + "){0,2}#(?:(?:st|nd|rd|th)(?![a-z]))?")
              + ("(?:(?:" + SEPARATOR + "|T)(?:#|" + CALENDAR_WORD + "))*+"));

  private NamePattern() {}

  static String of(String name) {
    String text = HASH.matcher(UUID.matcher(name).replaceAll("#")).replaceAll("#");
    StringBuffer numberless = new StringBuffer();
    Matcher number = NUMBER.matcher(text);
    while (number.find()) {
      number.appendReplacement(numberless, number.group(1) == null ? "#" : "$1");
    }
    return DATE.matcher(number.appendTail(numberless)).replaceAll("#").trim();
  }

  private static Pattern pattern(String expression) {
    return Pattern.compile(expression, Pattern.CASE_INSENSITIVE);
  }
}
