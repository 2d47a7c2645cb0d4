package dev.spillway.internal.key;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.key.KeyField.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Parses {@code spillway.key.layout}, such as {@code text,long:desc}. */
public final class KeyLayout {
  private static final String TYPES =
      "boolean, byte, short, int, long, float, double, vint, vlong, text, bytes, utf and fixed(N)";

  private KeyLayout() {}

  /** Returns null for an empty layout. */
  public static KeyField parse(String layout) throws IOException {
    if (layout.isEmpty()) {
      return null;
    }
    List<KeyField> fields = new ArrayList<>();
    for (String typed : layout.split(",", -1)) {
      KeyField field = field(typed.replaceAll("[\\h\\v]", "").toLowerCase(Locale.ROOT));
      if (field == null) {
        throw new IOException(
            String.format(
                "Invalid \"%s\": field %d is \"%s\"; the types are %s, each with an optional"
                    + " :asc, :desc or :skip",
                Settings.KEY_LAYOUT, fields.size() + 1, Settings.oneLine(typed.trim()), TYPES));
      }
      fields.add(field);
    }
    return KeyField.of(Kind.RECORD, fields);
  }

  private static KeyField field(String text) {
    String[] parts = text.split(":", 2);
    KeyField field = type(parts[0]);
    if (field == null || parts.length == 1 || parts[1].equals("asc")) {
      return field;
    }
    return parts[1].equals("desc")
        ? field.descending()
        : parts[1].equals("skip") ? field.skipped() : null;
  }

  private static KeyField type(String name) {
    switch (name) {
      case "boolean":
        return KeyField.of(Kind.FIXED, 1);
      case "byte":
        return KeyField.of(Kind.SIGNED, Byte.BYTES);
      case "short":
        return KeyField.of(Kind.SIGNED, Short.BYTES);
      case "int":
        return KeyField.of(Kind.SIGNED, Integer.BYTES);
      case "long":
        return KeyField.of(Kind.SIGNED, Long.BYTES);
      case "float":
        return KeyField.of(Kind.FLOAT);
      case "double":
        return KeyField.of(Kind.DOUBLE);
      case "vint":
      case "vlong":
        return KeyField.of(Kind.VINT);
      case "text":
        return KeyField.of(Kind.TEXT);
      case "bytes":
        return KeyField.of(Kind.BYTES);
      case "utf":
        return KeyField.of(Kind.UTF);
      default:
        return name.matches("fixed\\(0*[1-9][0-9]{0,8}\\)")
            ? KeyField.of(Kind.FIXED, Integer.parseInt(name.replaceAll("[^0-9]", "")))
            : null;
    }
  }
}
