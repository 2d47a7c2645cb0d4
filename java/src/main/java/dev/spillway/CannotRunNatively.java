package dev.spillway;

/** A reason to fall back: nothing is wrong with the job, but this node cannot run it natively. */
final class CannotRunNatively extends Exception {
  private static final long serialVersionUID = 1;

  CannotRunNatively(String reason) {
    super(reason);
  }

  String asRefusal() {
    return "Spillway cannot run natively, and " + Settings.FALLBACK + " is false: " + getMessage();
  }
}
