package dev.spillway.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.io.MD5Hash;

/**
 * Gives each record of one output a partner of its own in the other, from which it differs at most
 * by noise. It may miss a partner that is far away, but it never pairs records that really differ.
 */
final class Pairing {
  /** The bound on the waiting records, in numbers. It comes to about 50 MB. */
  private static final int MAX_WEIGHT = 500_000;

  /** What a record weighs beside its numbers. */
  private static final int RECORD_WEIGHT = 50;

  /** One output's records that have no partner yet. */
  static final class Waiting {
    private final Map<MD5Hash, List<NumericRecord>> byShape = new HashMap<>();

    long count() {
      return byShape.values().stream().mapToLong(List::size).sum();
    }

    Optional<NumericRecord> earliest() {
      return byShape.values().stream()
          .flatMap(List::stream)
          .min(Comparator.comparingLong(record -> record.position));
    }

    /** The record that is most likely meant to be the partner of {@code other}. */
    Optional<NumericRecord> counterpartOf(NumericRecord other) {
      List<NumericRecord> alike = byShape.get(other.shape);
      return alike == null ? earliest() : Optional.of(alike.get(0));
    }
  }

  final Waiting stock = new Waiting();
  final Waiting other = new Waiting();

  /** The pairs that are not the same. */
  long noisyPairs;

  double largestNoise;

  /** The two records with the largest noise, stock's first. */
  NumericRecord[] noisiest;

  private final Tolerance tolerance;
  private final int longestSearch;
  private long weight;
  private boolean hasGivenUp;

  /** It gives up once more than {@code longestSearch} records of one shape and output wait. */
  Pairing(Tolerance tolerance, int longestSearch) {
    this.tolerance = tolerance;
    this.longestSearch = longestSearch;
  }

  /** Makes the two partners if they can be. Either is null once its output has ended. */
  boolean pair(NumericRecord stocks, NumericRecord others) {
    if (stocks == null || others == null) {
      return false;
    }
    double noise = stocks.noiseBetween(others, tolerance);
    if (Double.isInfinite(noise)) {
      return false;
    }
    noisyPairs += noise > 0 ? 1 : 0;
    if (noise > largestNoise) {
      largestNoise = noise;
      noisiest = new NumericRecord[] {stocks, others};
    }
    return true;
  }

  /** Looks for the partners of two records, which are not each other's, among those that wait. */
  void seek(NumericRecord stocks, NumericRecord others) {
    if (!hasGivenUp) {
      seek(stocks, stock, other);
      seek(others, other, stock);
    }
  }

  private void seek(NumericRecord record, Waiting own, Waiting opposite) {
    if (record == null) {
      return;
    }
    List<NumericRecord> alike = opposite.byShape.get(record.shape);
    for (int at = 0; alike != null && at < alike.size(); at++) {
      if (own == stock ? pair(record, alike.get(at)) : pair(alike.get(at), record)) {
        weight -= weightOf(alike.remove(at));
        if (alike.isEmpty()) {
          opposite.byShape.remove(record.shape);
        }
        return;
      }
    }
    List<NumericRecord> queue =
        own.byShape.computeIfAbsent(record.shape, shape -> new ArrayList<>());
    queue.add(record);
    weight += weightOf(record);
    hasGivenUp |= weight > MAX_WEIGHT || queue.size() > longestSearch;
  }

  private static int weightOf(NumericRecord record) {
    return RECORD_WEIGHT + record.numbers.size();
  }

  /** Once too many records wait, it takes no more, and so they wait for good. */
  boolean hasGivenUp() {
    return hasGivenUp;
  }

  boolean isComplete() {
    return weight == 0 && !hasGivenUp;
  }
}
