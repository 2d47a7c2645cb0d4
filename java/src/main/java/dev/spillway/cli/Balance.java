package dev.spillway.cli;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.MD5Hash;

/**
 * Counts the records that only one of two outputs has, by their digests. Beyond a bound it keeps a
 * share of them, and estimates.
 */
final class Balance {
  private static final int MAX_DIGESTS = 1 << 19;

  /** For each digest, how much more often the first output has it. */
  private final Map<Long, Long> surplus = new HashMap<>();

  /** Only a digest without these bits is kept. */
  private long dropped;

  /** The digests of all records cancel out here, whichever are kept. */
  private BigInteger sum = BigInteger.ZERO;

  /** Takes a record of the first output if {@code side} is 1, and of the second if it is -1. */
  void add(byte[] record, long side) {
    MD5Hash digest = MD5Hash.digest(record);
    sum = sum.add(new BigInteger(digest.getDigest()).multiply(BigInteger.valueOf(side)));
    if ((digest.halfDigest() & dropped) == 0) {
      surplus.merge(
          digest.halfDigest(), side, (count, more) -> count + more == 0 ? null : count + more);
    }
    if (surplus.size() > MAX_DIGESTS) {
      dropped = dropped << 1 | 1;
      surplus.keySet().removeIf(half -> (half & dropped) != 0);
    }
  }

  boolean isEven() {
    return sum.signum() == 0;
  }

  /** How many records only that side has. */
  long count(long side) {
    long kept = surplus.values().stream().mapToLong(count -> Math.max(0, count * side)).sum();
    return kept * (dropped + 1);
  }

  boolean isEstimate() {
    return dropped != 0;
  }
}
