package dev.spillway.internal.key;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/**
 * Reads the options of Streaming's {@code KeyFieldBasedComparator}. They mean exactly what they
 * mean to it, so letter case counts and unknown words are ignored.
 */
final class KeyFieldOptions {
  private static final String OPTIONS = "mapreduce.partition.keycomparator.options";
  private static final String SEPARATOR = "mapreduce.map.output.key.field.separator";

  private KeyFieldOptions() {}

  /** Without options, the comparator is {@code Text}'s. */
  static boolean areAbsent(Configuration conf) {
    return conf.get(OPTIONS, "").isEmpty();
  }

  /** Returns null for options that only the comparator itself should interpret. */
  static KeyField fields(Configuration conf) {
    List<String> parts = new ArrayList<>();
    String globalFlags = "";
    for (StringTokenizer words = new StringTokenizer(conf.get(OPTIONS)); words.hasMoreTokens(); ) {
      String word = words.nextToken();
      if (word.matches("-(n|r|nr)")) {
        globalFlags += word;
      } else if (word.startsWith("-k")) {
        parts.add(
            word.equals("-k") && words.hasMoreTokens() ? words.nextToken() : word.substring(2));
      }
    }
    if (parts.isEmpty()) {
      parts.add("1");
    }

    byte[] separator = conf.get(SEPARATOR, "\t").getBytes(StandardCharsets.UTF_8);
    List<Integer> words = new ArrayList<>();
    words.add(separator.length);
    for (byte separatorByte : separator) {
      words.add(separatorByte & 0xff);
    }
    words.add(parts.size());
    for (String part : parts) {
      if (separator.length == 0 || !addPart(part, globalFlags, words)) {
        return null;
      }
    }
    return KeyField.of(KeyCodes.DELIMITED, words.stream().mapToInt(Integer::intValue).toArray());
  }

  private static boolean addPart(String part, String globalFlags, List<Integer> words) {
    Matcher spec =
        Pattern.compile(
                "([1-9]\\d{0,8})(?:\\.([1-9]\\d{0,8}))?[nr]*(?:,(\\d{1,9})(?:\\.(\\d{1,9}))?[nr]*)?")
            .matcher(part);
    if (!spec.matches()) {
      return false;
    }
    int[] whenAbsent = {1, 1, 0, 0};
    for (int position = 0; position < whenAbsent.length; position++) {
      String number = spec.group(position + 1);
      words.add(number == null ? whenAbsent[position] : Integer.parseInt(number));
    }
    String flags = part.contains("n") || part.contains("r") ? part : globalFlags;
    words.add(flags.contains("n") ? 1 : 0);
    words.add(flags.contains("r") ? 1 : 0);
    return true;
  }
}
