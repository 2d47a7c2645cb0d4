package dev.spillway.internal.infer;

/** What the job's comparator has said of two keys of one partition. */
final class Answer {
  /** The keys' numbers. */
  final int first;

  final int second;

  /** The comparison of the first with the second: -1, 0 or 1. */
  final int sign;

  Answer(int first, int second, int sign) {
    this.first = first;
    this.second = second;
    this.sign = sign;
  }
}
