package dev.spillway;

import java.io.IOException;

/**
 * A loser tree over runs whose first keys are in the slots of the same number. Whatever the
 * comparator answers, a run that has keys beats one that has none.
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

  /** While it is known, a key that beats it has won in one comparison. */
  private int runnerUp = UNKNOWN;

  private int wins;

  Tournament(KeySlots heads, int runs) {
    this.heads = heads;
    this.runs = runs;
    ended = new boolean[runs];
    losers = new int[runs];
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
    return leftWins ? left : right;
  }

  /** The run with the least head, or -1 if all have ended. */
  int winner() {
    return ended[losers[0]] ? -1 : losers[0];
  }

  /** Plays the winner's matches again, after its head has changed or it has ended. */
  void replay() throws IOException {
    int winner = losers[0];
    boolean isStreak = ++wins >= STREAK;
    if (runnerUp != UNKNOWN && beats(winner, runnerUp)) {
      return;
    }
    for (int node = (runs + winner) >> 1; node > 0; node >>= 1) {
      int other = losers[node];
      if (beats(other, winner)) {
        losers[node] = winner;
        winner = other;
      }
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
      return ended[other];
    }
    return heads.precedes(run, other);
  }
}
