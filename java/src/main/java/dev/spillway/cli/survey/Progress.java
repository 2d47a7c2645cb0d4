package dev.spillway.cli.survey;

import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Tells standard error how far the reading has come: on one line if it is a terminal. */
final class Progress {
  private final boolean isTerminal = System.console() != null;
  private final long pause = TimeUnit.SECONDS.toNanos(isTerminal ? 1 : 10);
  private final long start = System.nanoTime();
  private final int total;
  private long shown = start;
  private int done;

  Progress(int total) {
    this.total = total;
  }

  synchronized History count(History history) {
    done++;
    if (System.nanoTime() - shown >= pause) {
      show(isTerminal ? "\r" : "\n");
    }
    return history;
  }

  synchronized void finish() {
    show("\n");
  }

  private void show(String end) {
    shown = System.nanoTime();
    double rate = done * 1e9 / Math.max(1, shown - start);
    // The padding covers the end of a longer line before this one.
    System.err.printf(
        Locale.ROOT,
        "Read %,d of %,d histories, %,.0f a second%s%s",
        done,
        total,
        rate,
        isTerminal ? "  " : "",
        end);
  }
}
