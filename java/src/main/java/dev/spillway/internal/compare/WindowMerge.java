package dev.spillway.internal.compare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;

/** Merges runs that arrive a window of keys at a time. */
final class WindowMerge {
  /** A run that has won this often in a row is probed further ahead. */
  private static final int GALLOP_AFTER = 16;

  private final KeySlots heads;
  private final boolean runsAreSorted;
  private KeyWindow[] windows = new KeyWindow[0];
  private int[] next;
  private Tournament tournament;
  private int runsToStart;

  WindowMerge(KeySlots heads, boolean runsAreSorted) {
    this.heads = heads;
    this.runsAreSorted = runsAreSorted;
  }

  void begin(int runs) {
    windows = Arrays.copyOf(windows, runs);
    next = new int[runs];
    tournament = new Tournament(heads, runs);
    runsToStart = runs;
  }

  /** Takes a run's next window, and merges until a window is used up. */
  void feed(int fed, ByteBuffer keys, ByteBuffer ends, IntBuffer winners) throws IOException {
    if (windows[fed] == null) {
      windows[fed] = new KeyWindow();
    }
    windows[fed].load(keys, ends);
    heads.examine(windows[fed]);
    next[fed] = 0;
    if (windows[fed].count == 0) {
      tournament.end(fed);
    } else {
      heads.load(fed, windows[fed], 0);
    }

    if (runsToStart == 0) {
      tournament.replay();
    } else if (--runsToStart == 0) {
      tournament.start();
    } else {
      return;
    }
    for (int run = tournament.winner(); run >= 0; run = tournament.winner()) {
      winners.put(run);
      if (tournament.winsInARow() % GALLOP_AFTER == GALLOP_AFTER - 1 && runsAreSorted) {
        gallop(run, winners);
      }
      if (++next[run] == windows[run].count) {
        return;
      }
      heads.load(run, windows[run], next[run]);
      tournament.replay();
    }
  }

  /** Takes ever longer stretches of the winner's keys, for as long as the last of each wins. */
  private void gallop(int run, IntBuffer winners) throws IOException {
    for (int stride = GALLOP_AFTER; next[run] + stride < windows[run].count; stride *= 2) {
      heads.load(run, windows[run], next[run] + stride);
      if (!tournament.beatsRunnerUp()) {
        return;
      }
      next[run] += stride;
      for (int key = 0; key < stride; key++) {
        winners.put(run);
      }
    }
  }
}
