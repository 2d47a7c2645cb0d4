package dev.spillway.internal.record;

import java.io.IOException;

/** Tells whether each record of an input has the key of the one before it, byte for byte. */
public final class RepeatedKeys {
  private final RecordInput input;
  private final ByteSink last = new ByteSink(RecordInput.PADDING);
  private boolean hasLast;

  public RepeatedKeys(RecordInput input) {
    this.input = input;
  }

  /** Call it once for each record. */
  public boolean repeats() throws IOException {
    if (hasLast && input.hasKey(last)) {
      return true;
    }
    input.copyKeyTo(last);
    hasLast = true;
    return false;
  }
}
