package dev.spillway.internal.compare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;

/** Merges runs that arrive a window of keys at a time. */
final class WindowMerge {
  private final KeySlots heads;
  private KeyWindow[] windows = new KeyWindow[0];
  private int[] next;
  private Tournament tournament;
  private int runsToStart;

  WindowMerge(KeySlots heads) {
    this.heads = heads;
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
      if (++next[run] == windows[run].count) {
        return;
      }
      heads.load(run, windows[run], next[run]);
      tournament.replay();
    }
  }
}
