package dev.spillway.internal.conf;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;

/** Spillway's own settings, which are strict, and the means to read any other. */
public final class Settings {
  public static final String FALLBACK = "spillway.fallback";
  public static final String COUNTERS = "spillway.counters";
  public static final String BUFFER_MB = "spillway.buffer.mb";
  public static final String KEY_LAYOUT = "spillway.key.layout";
  public static final String KEY_INFER = "spillway.key.infer";
  public static final String TEZ_OUTPUT = "spillway.tez.output";
  public static final String TEZ_INPUT = "spillway.tez.input";

  public static final int MAX_BUFFER_MB = 2047;

  public final boolean mayFallBack;
  public final boolean counters;
  public final boolean allCounters;
  public final boolean infers;
  public final boolean tezOutput;
  public final boolean tezInput;

  /** 0 if not set. */
  public final int bufferMb;

  public Settings(Configuration job) throws IOException {
    mayFallBack = flag(job, FALLBACK, true);
    String counted = constant(job, COUNTERS, "TRUE");
    if (!Arrays.asList("ALL", "TRUE", "FALSE").contains(counted)) {
      throw invalid(job, COUNTERS, "all, true or false");
    }
    counters = !counted.equals("FALSE");
    allCounters = counted.equals("ALL");
    infers = flag(job, KEY_INFER, true);
    tezOutput = flag(job, TEZ_OUTPUT, true);
    tezInput = flag(job, TEZ_INPUT, true);
    bufferMb = integer(job, BUFFER_MB, 0, 1, MAX_BUFFER_MB);
  }

  /** The names of Spillway's own settings. */
  public static List<String> names() {
    return Arrays.asList(
        FALLBACK, COUNTERS, BUFFER_MB, KEY_LAYOUT, KEY_INFER, TEZ_OUTPUT, TEZ_INPUT);
  }

  /** A setting's value without surrounding spaces, or "" if it has none. */
  public static String text(Configuration conf, String name) {
    return conf.getTrimmed(name, "");
  }

  /** A setting's value in upper case, as the names of constants are. */
  public static String constant(Configuration conf, String name, String usual) {
    String text = text(conf, name);
    return text.isEmpty() ? usual : text.toUpperCase(Locale.ROOT);
  }

  static boolean flag(Configuration conf, String name, boolean usual) throws IOException {
    String text = constant(conf, name, usual ? "TRUE" : "FALSE");
    if (!text.equals("TRUE") && !text.equals("FALSE")) {
      throw invalid(conf, name, "true or false");
    }
    return text.equals("TRUE");
  }

  public static int integer(Configuration conf, String name, int usual) throws IOException {
    try {
      return text(conf, name).isEmpty() ? usual : conf.getInt(name, usual);
    } catch (NumberFormatException notANumber) {
      throw invalid(conf, name, "a whole number");
    }
  }

  public static int integer(Configuration conf, String name, int usual, int min, int max)
      throws IOException {
    int value = integer(conf, name, usual);
    if (!text(conf, name).isEmpty() && (value < min || value > max)) {
      throw invalid(conf, name, "from " + min + " to " + max);
    }
    return value;
  }

  /** For a setting whose wrong values stock ignores. */
  public static int forgiving(Configuration conf, String name, int usual, int min, int max) {
    try {
      return integer(conf, name, usual, min, max);
    } catch (IOException ignored) {
      return usual;
    }
  }

  public static float share(Configuration conf, String name, float usual) throws IOException {
    float value;
    try {
      value = text(conf, name).isEmpty() ? usual : conf.getFloat(name, usual);
    } catch (NumberFormatException notANumber) {
      value = 0;
    }
    if (value <= 0 || value > 1) {
      throw invalid(conf, name, "above 0 and at most 1");
    }
    // Stock's check lets this value through.
    return Float.isNaN(value) ? usual : value;
  }

  /** Starts as stock's message does. */
  public static IOException invalid(Configuration conf, String name, String expected) {
    return new IOException(
        "Invalid \"" + name + "\": " + oneLine(text(conf, name)) + "; it must be " + expected);
  }

  /** Keeps a user's text from breaking a log line or driving a terminal. */
  public static String oneLine(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
