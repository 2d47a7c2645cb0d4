package dev.spillway.internal.infer;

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
    return width > 0
        && width <= bytes.length - at
        && (calls == null || calls[at] == call && widthOfCall(at) == width);
  }
}
