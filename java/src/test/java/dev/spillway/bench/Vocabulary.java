package dev.spillway.bench;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;

/** Distinct words of 2 to 12 letters. */
final class Vocabulary {
  private final String[] words;
  private final double[] cumulativeWeights;

  Vocabulary(int size, SplittableRandom random) {
    Set<String> distinct = new LinkedHashSet<>();
    while (distinct.size() < size) {
      char[] letters = new char[random.nextInt(2, 13)];
      for (int at = 0; at < letters.length; at++) {
        letters[at] = (char) ('a' + random.nextInt(26));
      }
      distinct.add(new String(letters));
    }
    words = distinct.toArray(new String[0]);
    cumulativeWeights = new double[size];
    Arrays.setAll(cumulativeWeights, rank -> 1.0 / (rank + 1));
    for (int rank = 1; rank < size; rank++) {
      cumulativeWeights[rank] += cumulativeWeights[rank - 1];
    }
  }

  String uniform(SplittableRandom random) {
    return words[random.nextInt(words.length)];
  }

  String zipf(SplittableRandom random) {
    double weight = random.nextDouble(cumulativeWeights[words.length - 1]);
    int found = Arrays.binarySearch(cumulativeWeights, weight);
    return words[found < 0 ? ~found : found];
  }
}
