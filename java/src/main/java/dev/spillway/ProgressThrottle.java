package dev.spillway;

import org.apache.hadoop.util.Progressable;

/**
 * Reports each {@code collect} as progress, but for a moment after a full batch: a report is a
 * memory fence, which a fast mapper should not pay for each record.
 */
final class ProgressThrottle {
  private final Progressable reporter;
  private volatile boolean paused;

  ProgressThrottle(Progressable reporter) {
    this.reporter = reporter;
  }

  void report() {
    if (!paused) {
      reporter.progress();
    }
  }

  void reportAndPause() {
    reporter.progress();
    paused = true;
  }

  void endPause() {
    paused = false;
  }
}
