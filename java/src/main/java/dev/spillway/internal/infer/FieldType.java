package dev.spillway.internal.infer;

import java.util.Locale;
import org.apache.hadoop.io.WritableUtils;

/** A layout's types, and how each orders serialized values. */
enum FieldType {
  BOOLEAN,
  SIGNED,
  FIXED,
  REAL,
  VLONG,
  ZIGZAG,
  TEXT,
  TEXT_UTF16,
  BYTES,
  BYTES_UTF16,
  UTF,
  PART,
  PART_UTF16,
  TAIL;

  /** Its name in a layout, for values of {@code width} bytes. */
  String nameFor(int width) {
    switch (this) {
      case SIGNED:
        return width == 1 ? "byte" : width == 2 ? "short" : width == 4 ? "int" : "long";
      case FIXED:
        return "fixed(" + width + ")";
      case REAL:
        return width == Float.BYTES ? "float" : "double";
      default:
        return name().toLowerCase(Locale.ROOT).replace('_', ':');
    }
  }

  int compare(byte[] first, int start, int end, byte[] second, int secondStart, int secondEnd) {
    if (this == SIGNED || this == REAL || this == VLONG || this == ZIGZAG) {
      return Long.compare(number(first, start, end), number(second, secondStart, secondEnd));
    }
    int at = start + header(first, start);
    int secondAt = secondStart + header(second, secondStart);
    for (; at < end && secondAt < secondEnd; at++, secondAt++) {
      if (first[at] != second[secondAt]) {
        return weight(first[at]) - weight(second[secondAt]);
      }
    }
    return (end - at) - (secondEnd - secondAt);
  }

  /** A number that is in the value's order. For an integer type it is the value. */
  long number(byte[] bytes, int start, int end) {
    switch (this) {
      case SIGNED:
        int unused = Long.SIZE - Byte.SIZE * (end - start);
        return unsigned(bytes, start, end) << unused >> unused;
      case REAL:
        long raw = unsigned(bytes, start, end);
        boolean isFloat = end - start == Float.BYTES;
        long real =
            Double.doubleToLongBits(
                isFloat ? Float.intBitsToFloat((int) raw) : Double.longBitsToDouble(raw));
        return real < 0 ? real ^ Long.MAX_VALUE : real;
      case VLONG:
        if (end - start == 1) {
          return bytes[start];
        }
        long magnitude = unsigned(bytes, start + 1, end);
        return WritableUtils.isNegativeVInt(bytes[start]) ? ~magnitude : magnitude;
      case ZIGZAG:
        long bits = 0;
        for (int at = start; at < end; at++) {
          bits |= (bytes[at] & 0x7fL) << 7 * (at - start);
        }
        return bits >>> 1 ^ -(bits & 1);
      default:
        return unsigned(bytes, start, end);
    }
  }

  private static long unsigned(byte[] bytes, int start, int end) {
    long bits = 0;
    for (int at = start; at < end; at++) {
      bits = bits << Byte.SIZE | bytes[at] & 0xff;
    }
    return bits;
  }

  /** The size of the length before a string that starts at {@code start}. */
  private int header(byte[] bytes, int start) {
    switch (this) {
      case TEXT:
      case TEXT_UTF16:
        return WritableUtils.decodeVIntSize(bytes[start]);
      case BYTES:
      case BYTES_UTF16:
        return Integer.BYTES;
      case UTF:
        return Short.BYTES;
      default:
        return 0;
    }
  }

  /** The place of the first byte in which a string differs from another. */
  private int weight(byte signed) {
    int value = signed & 0xff;
    if (this == UTF && value == 0xc0) {
      // Modified UTF-8 starts the character 0 so.
      return 0;
    }
    // In UTF-16 the characters from U+E000 to U+FFFF follow those that take surrogates.
    boolean isUtf16 = this == TEXT_UTF16 || this == BYTES_UTF16 || this == PART_UTF16;
    return isUtf16 && (value == 0xee || value == 0xef) ? value + 0x100 : value;
  }
}
