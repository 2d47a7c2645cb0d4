package dev.spillway.internal.plan;

import dev.spillway.internal.conf.Settings;

/** A reason to fall back: nothing is wrong with the job, but this node cannot run it natively. */
public final class CannotRunNatively extends Exception {
  private static final long serialVersionUID = 1;

  public CannotRunNatively(String reason) {
    super(reason);
  }

  public String asRefusal() {
    return "Spillway cannot run natively, and " + Settings.FALLBACK + " is false: " + getMessage();
  }
}
