package dev.spillway.internal.key;

import dev.spillway.internal.key.Reading.Call;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableUtils;

/** A layout's types as inference needs them: how each orders values, and values to probe with. */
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
  TAIL;

  /** They are small, since the job's code may take one for a size and allocate that much. */
  private static final int[] NUMBERS = {-256, -1, 0, 1, 256};

  /** These are not positive for the same reason: their bits would make large integers. */
  private static final double[] REALS = {-2.5, -1, 0};

  /** The last two are in one order as UTF-8, and in the other as UTF-16. */
  private static final String[] STRINGS = {"B", "a", "ab", "b", "\u00e9", "\uff5e", "\ud83d\ude00"};

  /** Its name in a layout, for a field with values such as {@code like}. */
  String nameFor(Reading like) {
    int width = like.length();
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

  /** An object whose natural order is that of the value. */
  Comparable<?> decode(Reading value) {
    byte[] bytes = value.bytes;
    switch (this) {
      case SIGNED:
        return new BigInteger(bytes).longValue();
      case REAL:
        ByteBuffer real = ByteBuffer.wrap(bytes);
        return bytes.length == Float.BYTES ? (double) real.getFloat() : real.getDouble();
      case VLONG:
        return vlong(bytes);
      case ZIGZAG:
        long bits = 0;
        for (int at = 0; at < bytes.length; at++) {
          bits |= (bytes[at] & 0x7fL) << 7 * at;
        }
        return bits >>> 1 ^ -(bits & 1);
      case TEXT:
      case TEXT_UTF16:
        return string(bytes, WritableUtils.decodeVIntSize(bytes[0]));
      case BYTES:
      case BYTES_UTF16:
        return string(bytes, Integer.BYTES);
      case UTF:
        return string(bytes, Short.BYTES).replace("\u00c0\u0080", "\0");
      default:
        return string(bytes, 0);
    }
  }

  static long vlong(byte[] bytes) {
    if (bytes.length == 1) {
      return bytes[0];
    }
    long bits = new BigInteger(1, Arrays.copyOfRange(bytes, 1, bytes.length)).longValue();
    return WritableUtils.isNegativeVInt(bytes[0]) ? ~bits : bits;
  }

  private String string(byte[] bytes, int header) {
    boolean isUtf16 = this == TEXT_UTF16 || this == BYTES_UTF16;
    Charset charset = isUtf16 ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1;
    return new String(bytes, header, bytes.length - header, charset);
  }

  /** Values that tell this type's order from those of others, for a field such as {@code like}. */
  List<Reading> probes(Reading like) throws IOException {
    List<Reading> probes = new ArrayList<>();
    switch (this) {
      case BOOLEAN:
        probes.add(new Reading(new byte[] {0}, like.calls));
        probes.add(new Reading(new byte[] {1}, like.calls));
        break;
      case SIGNED:
      case FIXED:
        for (int number : NUMBERS) {
          probes.add(bigEndian(number, like));
        }
        break;
      case REAL:
        for (double real : REALS) {
          boolean isFloat = like.length() == Float.BYTES;
          probes.add(
              bigEndian(
                  isFloat ? Float.floatToIntBits((float) real) : Double.doubleToLongBits(real),
                  like));
        }
        break;
      case VLONG:
      case ZIGZAG:
        for (int number : NUMBERS) {
          probes.add(variable(number));
        }
        break;
      case TAIL:
        break;
      default:
        for (String string : STRINGS) {
          probes.add(withLength(string));
        }
    }
    return probes;
  }

  private static Reading bigEndian(long number, Reading like) {
    byte[] bytes = new byte[like.length()];
    for (int at = bytes.length - 1; at >= 0; at--, number >>= Byte.SIZE) {
      bytes[at] = (byte) number;
    }
    return new Reading(bytes, like.calls);
  }

  /** A number of this type, which is {@link #VLONG} or {@link #ZIGZAG}. */
  Reading variable(int number) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    if (this == VLONG) {
      WritableUtils.writeVInt(out, number);
    } else {
      int bits = number << 1 ^ number >> 31;
      for (; bits > 0x7f; bits >>>= 7) {
        out.write(bits | 0x80);
      }
      out.write(bits);
    }
    return Reading.byteByByte(Arrays.copyOf(out.getData(), out.getLength()));
  }

  private Reading withLength(String string) throws IOException {
    if (this == UTF) {
      DataOutputBuffer out = new DataOutputBuffer();
      out.writeUTF(string);
      byte[] bytes = Arrays.copyOfRange(out.getData(), Short.BYTES, out.getLength());
      return Reading.inOneCall(Call.SHORT, new byte[] {0, (byte) bytes.length})
          .then(Reading.inOneCall(Call.BLOCK, bytes));
    }
    byte[] bytes = string.getBytes(StandardCharsets.UTF_8);
    Reading length =
        this == TEXT || this == TEXT_UTF16
            ? VLONG.variable(bytes.length)
            : Reading.inOneCall(Call.INT, new byte[] {0, 0, 0, (byte) bytes.length});
    return length.then(Reading.inOneCall(Call.BLOCK, bytes));
  }
}
