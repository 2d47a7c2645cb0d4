package dev.spillway.rig;

import java.util.Random;
import org.apache.hadoop.io.Text;

/** Seeded values that crowd around the edges. */
public final class Awkward {
  private static final byte[] BYTES = {0, 1, 2, 'a', 'A', 'b', 'B', 0x7f, (byte) 0x80, (byte) 0xff};
  private static final String[] CHARACTERS = {
    "\0", "\1", "a", "A", "b", "\u00e9", "\uffff", "\ud83d\ude00"
  };

  private Awkward() {}

  @SafeVarargs
  public static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  public static long number(Random random) {
    long any = random.nextLong() >> random.nextInt(64);
    return pick(
        random,
        any,
        any,
        any,
        random.nextInt(300) - 150L,
        pick(random, Long.MIN_VALUE, Long.MAX_VALUE));
  }

  public static double real(Random random) {
    double odd =
        pick(
            random,
            0.0,
            -0.0,
            Double.NaN,
            Double.longBitsToDouble(-1),
            1 / 0.0,
            -1 / 0.0,
            Double.MIN_VALUE);
    return pick(random, odd, Double.longBitsToDouble(random.nextLong()), random.nextGaussian());
  }

  public static byte[] bytes(Random random) {
    int shared = pick(random, 0, 0, 0, 8, 10, 21, 126);
    byte[] bytes = new byte[shared + random.nextInt(pick(random, 3, 6, 14))];
    for (int at = shared; at < bytes.length; at++) {
      bytes[at] = BYTES[random.nextInt(BYTES.length)];
    }
    return bytes;
  }

  public static String string(Random random) {
    StringBuilder string = new StringBuilder(pick(random, "", "", "https://www."));
    for (int length = random.nextInt(5); length > 0; length--) {
      string.append(pick(random, CHARACTERS));
    }
    return string.toString();
  }

  public static Text text(Random random) {
    return new Text(bytes(random));
  }

  /** One of a few thousand, of which some are frequent. */
  public static Text word(Random random) {
    return new Text("word" + random.nextInt(pick(random, 10, 30_000)));
  }

  public static NameAndTime nameAndTime(Random random) {
    return new NameAndTime(string(random), number(random));
  }
}
