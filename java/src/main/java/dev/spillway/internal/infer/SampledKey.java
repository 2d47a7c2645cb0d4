package dev.spillway.internal.infer;

import java.util.Arrays;

/** One of the job's keys, with the calls in which its {@code readFields} has taken its bytes. */
final class SampledKey {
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
    /** Stands for each byte of a block that may hold several fields. */
    CONTENT,
    /** Stands for the rest of a key, where reading has stopped. */
    NONE
  }

  final byte[] bytes;

  /** For each byte, the call that starts there, or null. Null itself if the key was not watched. */
  private final Call[] calls;

  SampledKey(byte[] bytes, Call[] calls) {
    this.bytes = bytes;
    this.calls = calls;
  }

  static SampledKey unwatched(byte[] bytes) {
    return new SampledKey(bytes, null);
  }

  /** The same key, for a comparator that looks inside what the key has read as one block. */
  SampledKey withOpenBlocks() {
    if (calls == null) {
      return this;
    }
    Call[] opened = calls.clone();
    for (int at = 0; at < calls.length; at++) {
      if (calls[at] == Call.BLOCK) {
        Arrays.fill(opened, at, at + widthOfCall(at), Call.CONTENT);
      }
    }
    return new SampledKey(bytes, opened);
  }

  boolean isWatched() {
    return calls != null;
  }

  /** Of a watched key; null at its end. */
  Call callAt(int at) {
    return at < calls.length ? calls[at] : null;
  }

  /** The number of bytes that the call at {@code at} of a watched key has taken. */
  int widthOfCall(int at) {
    int end = at + 1;
    while (end < calls.length && calls[end] == null) {
      end++;
    }
    return end - at;
  }

  /** Whether {@code call} may have taken {@code width} bytes from {@code at} on. */
  boolean allows(Call call, int at, long width) {
    if (width <= 0 || width > bytes.length - at) {
      return false;
    }
    return calls == null
        || calls[at] == call && widthOfCall(at) == width
        || calls[at] == Call.CONTENT && calls[at + (int) width - 1] == Call.CONTENT;
  }
}
