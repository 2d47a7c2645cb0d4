package dev.spillway.internal.key;

import java.util.Arrays;

/** Bytes of a key, with the calls in which the key's {@code readFields} takes them. */
final class Reading {
  /** A method of {@code DataInput}. */
  enum Call {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    BLOCK,
    /** Stands for the rest of a key, where reading has stopped. */
    NONE
  }

  static final Reading EMPTY = new Reading(new byte[0], new Call[0]);

  final byte[] bytes;

  /** For each byte, the call that starts there, or null. */
  final Call[] calls;

  Reading(byte[] bytes, Call[] calls) {
    this.bytes = bytes;
    this.calls = calls;
  }

  static Reading inOneCall(Call call, byte[] bytes) {
    Call[] calls = new Call[bytes.length];
    Arrays.fill(calls, 0, Math.min(1, calls.length), call);
    return new Reading(bytes, calls);
  }

  static Reading byteByByte(byte... bytes) {
    Call[] calls = new Call[bytes.length];
    Arrays.fill(calls, Call.BYTE);
    return new Reading(bytes, calls);
  }

  int length() {
    return bytes.length;
  }

  /** Null at the end. */
  Call callAt(int at) {
    return at < calls.length ? calls[at] : null;
  }

  /** Where the call that starts at {@code at} ends. */
  int endOfCall(int at) {
    int end = at + 1;
    while (end < calls.length && calls[end] == null) {
      end++;
    }
    return end;
  }

  Reading slice(int start, int end) {
    return new Reading(
        Arrays.copyOfRange(bytes, start, end), Arrays.copyOfRange(calls, start, end));
  }

  Reading then(Reading next) {
    Reading both = slice(0, length() + next.length());
    System.arraycopy(next.bytes, 0, both.bytes, length(), next.length());
    System.arraycopy(next.calls, 0, both.calls, length(), next.length());
    return both;
  }
}
