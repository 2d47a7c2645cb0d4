package dev.spillway;

import org.apache.hadoop.util.Progressable;

/**
 * Reports each {@code collect} as progress, but for a moment after a full batch: a report is a
 * memory fence, which a fast mapper should not pay for each record.
 */
final class Heartbeat {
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

  void endPause() {
    paused = false;
  }
}
