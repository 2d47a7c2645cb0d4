package dev.spillway;

import org.apache.hadoop.util.Progressable;

/**
 * Reports each {@code collect} as progress, but for a moment after a full batch: a report is a
 * memory fence, which a fast mapper should not pay for each record.
 */
final class Heartbeat {
  private static final long LONGEST_PAUSE_MILLIS = 50;

  private final Progressable reporter;
  private volatile boolean paused;

  Heartbeat(Progressable reporter) {
    this.reporter = reporter;
  }

  void beat() {
    if (!paused) {
      reporter.progress();
    }
  }

  void beatAndPause() {
    reporter.progress();
    paused = true;
  }

  /** Ends each pause, until this thread is interrupted. */
  void endPauses() {
    try {
      while (true) {
        Thread.sleep(LONGEST_PAUSE_MILLIS);
        paused = false;
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
