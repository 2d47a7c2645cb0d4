package dev.spillway.internal.engine;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;

/** A reason to fall back: nothing is wrong with the job, but it cannot run natively here. */
public final class CannotRunNatively extends Exception {
  private static final long serialVersionUID = 1;

  public CannotRunNatively(String reason) {
    super(reason);
  }

  public String asRefusal() {
    return "Spillway cannot run natively, and " + Settings.FALLBACK + " is false: " + getMessage();
  }

  /**
   * Returns the line that tells of the fallback to stock's {@code part}, or throws if there may be
   * none.
   */
  public String announce(Settings settings, String part) throws IOException {
    if (!settings.mayFallBack) {
      throw new IOException(asRefusal(), this);
    }
    return "Spillway falls back to the stock " + part + ": " + Settings.oneLine(getMessage());
  }
}
