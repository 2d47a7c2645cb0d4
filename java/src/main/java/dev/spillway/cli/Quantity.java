package dev.spillway.cli;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;

/** A number in a record, and what its form tells of where it came from. */
final class Quantity {
  enum Form {
    /** Text with neither a point nor an exponent. */
    DIGITS,
    /** Text that may be a price, a time or a version just as well as a rounded result. */
    DECIMAL,
    /** Text with as many digits as a double that is printed in full. */
    PRINTED_DOUBLE,
    DOUBLE,
    FLOAT
  }

  /** More digits than these, as in a time in nanoseconds, do not come from a double. */
  private static final int MOST_DIGITS = 18;

  private static final int LEAST_DIGITS = 15;

  /** A time in microseconds has as many digits as a double, but only six after the point. */
  private static final int LEAST_DECIMALS = 7;

  final Form form;
  final double value;
  final String text;

  private Quantity(Form form, double value, String text) {
    this.form = form;
    this.value = value;
    this.text = text;
  }

  /** Takes a {@code Float} or a {@code Double}. */
  static Quantity of(Number stored) {
    Form form = stored instanceof Float ? Form.FLOAT : Form.DOUBLE;
    return new Quantity(form, stored.doubleValue(), stored.toString());
  }

  static Quantity parse(String text) {
    return new Quantity(formOf(text), Double.parseDouble(text), text);
  }

  private static Form formOf(String text) {
    int exponent = Math.max(text.indexOf('e'), text.indexOf('E'));
    int point = text.indexOf('.');
    if (point < 0) {
      return exponent < 0 ? Form.DIGITS : Form.DECIMAL;
    }
    int end = exponent < 0 ? text.length() : exponent;
    int digits = 0;
    for (int at = 0; at < end; at++) {
      char symbol = text.charAt(at);
      digits += symbol > '0' || symbol == '0' && digits > 0 ? 1 : 0;
    }
    return digits >= LEAST_DIGITS && digits <= MOST_DIGITS && end - point > LEAST_DECIMALS
        ? Form.PRINTED_DOUBLE
        : Form.DECIMAL;
  }

  /** A floating-point number that is too large to have a fraction is rounded, and not whole. */
  boolean isWhole() {
    double firstRounded = form == Form.FLOAT ? 0x1p24 : 0x1p53;
    return form == Form.DIGITS || value == Math.rint(value) && Math.abs(value) < firstRounded;
  }

  /** The difference as a share of the larger of the two. */
  double relativeDifference(Quantity other) {
    return Math.abs(value - other.value) / Math.max(Math.abs(value), Math.abs(other.value));
  }

  void write(DataOutput out) throws IOException {
    out.writeByte(form.ordinal());
    out.writeDouble(value);
    Text.writeString(out, text);
  }

  static Quantity read(DataInput in) throws IOException {
    return new Quantity(Form.values()[in.readByte()], in.readDouble(), Text.readString(in));
  }
}
