package dev.spillway.cli.survey;

/** An estimate of the container time that Spillway would save, in milliseconds. */
final class Saving {
  static final Saving NONE = new Saving(0, 0, 0);

  final double low;
  final double likely;
  final double high;

  Saving(double low, double likely, double high) {
    this.low = low;
    this.likely = likely;
    this.high = high;
  }

  /** The bounds add up whole, since the jobs of one cluster tend to err the same way. */
  Saving plus(Saving other) {
    return new Saving(low + other.low, likely + other.likely, high + other.high);
  }
}
