package dev.spillway.internal.compare;

import java.io.IOException;

/**
 * A loser tree over runs whose first keys are in the slots of the same number. Whatever the
 * comparator answers, a run that has keys beats one that has none. Of equal keys, the earlier run's
 * wins.
 */
final class Tournament {
  /** A run that has won this often in a row suggests that it will go on, and the next one too. */
  private static final int STREAK = 3;

  private static final int UNKNOWN = -1;

  private final KeySlots heads;
  private final int runs;
  private final boolean[] ended;

  /** Node {@code n} has the children {@code 2n} and {@code 2n + 1}; node 0 holds the winner. */
  private final int[] losers;

  /** Whether the loser at each node has the same key as the run that beat it. */
  private final boolean[] ties;

  /** Whether the last match was between equal keys. */
  private boolean wasTie;

  /** While it is known, a key that beats it has won in one comparison. */
  private int runnerUp = UNKNOWN;

  private int wins;
  private boolean reportsTies;

  Tournament(KeySlots heads, int runs) {
    this.heads = heads;
    this.runs = runs;
    ended = new boolean[runs];
    losers = new int[runs];
    ties = new boolean[runs];
    heads.reserve(runs);
  }

  void end(int run) {
    ended[run] = true;
  }

  /** Plays all matches, once every run has a head or has ended. */
  void start() throws IOException {
    losers[0] = play(1);
  }

  private int play(int node) throws IOException {
    if (node >= runs) {
      return node - runs;
    }
    int left = play(2 * node);
    int right = play(2 * node + 1);
    boolean leftWins = beats(left, right);
    losers[node] = leftWins ? right : left;
    ties[node] = wasTie;
    return leftWins ? left : right;
  }

  /** The run with the least head, or -1 if all have ended. */
  int winner() {
    return ended[losers[0]] ? -1 : losers[0];
  }

  /** Whether another run's head equals the winner's. Ask it of every winner, or of none. */
  boolean hasWinnerTied() {
    reportsTies = true;
    for (int node = (runs + losers[0]) >> 1; node > 0; node >>= 1) {
      if (ties[node]) {
        return true;
      }
    }
    return false;
  }

  int winsInARow() {
    return wins;
  }

  /**
   * Whether the key that is now in the winner's slot is known to win, after one comparison at most.
   */
  boolean beatsRunnerUp() throws IOException {
    return runnerUp != UNKNOWN && beats(losers[0], runnerUp);
  }

  /** Plays the winner's matches again, after its head has changed or it has ended. */
  void replay() throws IOException {
    int winner = losers[0];
    boolean isStreak = ++wins >= STREAK;
    if (beatsRunnerUp() && (!wasTie || !reportsTies)) {
      return;
    }
    for (int node = (runs + winner) >> 1; node > 0; node >>= 1) {
      int other = losers[node];
      if (beats(other, winner)) {
        losers[node] = winner;
        winner = other;
      }
      ties[node] = wasTie;
    }
    wins = winner == losers[0] ? wins : 0;
    losers[0] = winner;
    runnerUp = isStreak ? bestLoser(winner) : UNKNOWN;
  }

  private int bestLoser(int winner) throws IOException {
    int best = UNKNOWN;
    for (int node = (runs + winner) >> 1; node > 0; node >>= 1) {
      if (best == UNKNOWN || beats(losers[node], best)) {
        best = losers[node];
      }
    }
    return best;
  }

  private boolean beats(int run, int other) throws IOException {
    if (ended[run] || ended[other]) {
      wasTie = false;
      return ended[other];
    }
    int sign = heads.compare(run, other);
    wasTie = sign == 0;
    return sign < 0 || sign == 0 && run < other;
  }
}
