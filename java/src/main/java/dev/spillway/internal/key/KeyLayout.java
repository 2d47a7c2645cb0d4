package dev.spillway.internal.key;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Parses {@code spillway.key.layout}, such as {@code text,long:desc}. */
public final class KeyLayout {
  /** The most fields that may have ranks. */
  public static final int MAX_RANKED = KeyCodes.MAX_RANKED;

  private static final String GRAMMAR =
      "the types are boolean, byte, short, int, long, float, double, vint, vlong, text, bytes, utf,"
          + " fixed(N), zigzag, part and tail; each may have :asc, :desc or :skip, a rank such as"
          + " :1, and after a boolean :if or :unless; text, bytes, part and tail may have :utf16;"
          + " each part needs an earlier integer with :length or :end";

  private static final int UNRANKED = Integer.MAX_VALUE;

  /** The types of big-endian integers, and their widths. */
  private static final Map<String, Integer> INTEGERS = new HashMap<>();

  static {
    INTEGERS.put("byte", Byte.BYTES);
    INTEGERS.put("short", Short.BYTES);
    INTEGERS.put("int", Integer.BYTES);
    INTEGERS.put("long", Long.BYTES);
  }

  private final List<KeyField> fields = new ArrayList<>();
  private final List<Integer> ranks = new ArrayList<>();
  private boolean hasFlag;

  /** The lengths that no part has taken yet. */
  private int openLengths;

  private KeyLayout() {}

  /** Returns null for an empty layout. */
  public static KeyField parse(String text) throws IOException {
    if (text.isEmpty()) {
      return null;
    }
    KeyLayout layout = new KeyLayout();
    for (String typed : text.split(",", -1)) {
      if (!layout.add(typed.replaceAll("[\\h\\v]", "").toLowerCase(Locale.ROOT).split(":", -1))) {
        throw invalid(
            String.format(
                "field %d is \"%s\"; %s",
                layout.fields.size() + 1, Settings.oneLine(typed.trim()), GRAMMAR));
      }
    }
    return layout.whole();
  }

  private static IOException invalid(String reason) {
    return new IOException("Invalid \"" + Settings.KEY_LAYOUT + "\": " + reason);
  }

  /** Takes a field's type and its modifiers, and returns whether they are valid. */
  private boolean add(String[] words) {
    List<String> modifiers = new ArrayList<>(Arrays.asList(words).subList(1, words.length));
    boolean isEnd = modifiers.remove("end");
    boolean isLength = isEnd || modifiers.remove("length");
    KeyField field = isLength ? partLength(words[0], isEnd) : type(words[0]);
    openLengths += isLength ? 1 : words[0].equals("part") ? -1 : 0;
    if (field == null || openLengths < 0) {
      return false;
    }
    // A length does not count, and so takes no direction.
    boolean hasDirection = isLength;
    boolean hasCondition = false;
    int rank = UNRANKED;
    for (String word : modifiers) {
      if (word.matches("asc|desc|skip") && !hasDirection) {
        hasDirection = true;
        field =
            word.equals("desc")
                ? field.descending()
                : word.equals("skip") ? field.skipped() : field;
      } else if (word.matches("if|unless") && hasFlag && !hasCondition) {
        hasCondition = true;
        field = field.presentIf(word.equals("if"));
      } else if (word.equals("utf16") && words[0].matches("text|bytes|part|tail")) {
        field = field.inUtf16Order();
      } else if (word.matches("[1-9][0-9]?") && rank == UNRANKED) {
        rank = Integer.parseInt(word);
      } else {
        return false;
      }
    }
    hasFlag |= words[0].equals("boolean");
    fields.add(field);
    ranks.add(rank);
    return true;
  }

  private KeyField whole() throws IOException {
    List<Integer> rising = new ArrayList<>(ranks);
    Collections.sort(rising);
    if (rising.equals(ranks)) {
      return KeyField.of(KeyCodes.RECORD, fields);
    }
    if (fields.size() > MAX_RANKED) {
      throw invalid("a layout with ranks may have " + MAX_RANKED + " fields");
    }
    int[] ranking = new int[fields.size()];
    for (int place = 0; place < ranking.length; place++) {
      // Of the fields with the same rank, the first that has no place yet takes this one.
      ranking[place] = ranks.indexOf(rising.get(place));
      ranks.set(ranking[place], null);
    }
    return KeyField.ranked(fields, ranking);
  }

  private static KeyField partLength(String type, boolean isEnd) {
    // The width 0 stands for a vint.
    int width = type.matches("vint|vlong") ? 0 : INTEGERS.getOrDefault(type, -1);
    return width < 0 ? null : KeyField.of(KeyCodes.PART_LENGTH, width, isEnd ? 1 : 0);
  }

  private static KeyField type(String name) {
    if (INTEGERS.containsKey(name)) {
      return KeyField.of(KeyCodes.SIGNED, INTEGERS.get(name));
    }
    switch (name) {
      case "boolean":
        return KeyField.of(KeyCodes.FLAG);
      case "float":
        return KeyField.of(KeyCodes.FLOAT);
      case "double":
        return KeyField.of(KeyCodes.DOUBLE);
      case "vint":
      case "vlong":
        return KeyField.of(KeyCodes.VINT);
      case "text":
        return KeyField.of(KeyCodes.TEXT);
      case "bytes":
        return KeyField.of(KeyCodes.BYTES);
      case "utf":
        return KeyField.of(KeyCodes.UTF);
      case "zigzag":
        return KeyField.of(KeyCodes.AVRO_LONG);
      case "part":
        return KeyField.of(KeyCodes.PART);
      case "tail":
        return KeyField.of(KeyCodes.TAIL, 0);
      default:
        return name.matches("fixed\\(0*[1-9][0-9]{0,8}\\)")
            ? KeyField.of(KeyCodes.FIXED, Integer.parseInt(name.replaceAll("[^0-9]", "")))
            : null;
    }
  }
}
