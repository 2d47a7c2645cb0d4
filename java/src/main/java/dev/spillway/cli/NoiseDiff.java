package dev.spillway.cli;

import dev.spillway.cli.Verdict.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Takes a second look at two sequences of files whose records differ: is it only noise? */
final class NoiseDiff {
  /** Beyond this, sorting is quicker than searching for each record's partner. */
  private static final int LONGEST_UNSORTED_SEARCH = 100;

  private interface Visitor {
    /** Either is null once its output has ended. */
    void visit(NumericRecord stock, NumericRecord other) throws IOException;
  }

  private final Configuration conf;
  private final Tolerance tolerance;
  private final List<Path> stockFiles;
  private final List<Path> otherFiles;
  private final Balance shapes = new Balance();
  private Pairing pairing;
  private boolean isInOrder = true;
  private boolean hasFractions;

  /** The tolerance under which the records would agree as they stand, or infinity. */
  private double neededTolerance;

  NoiseDiff(Configuration conf, Tolerance tolerance, List<Path> stockFiles, List<Path> otherFiles) {
    this.conf = conf;
    this.tolerance = tolerance;
    this.stockFiles = stockFiles;
    this.otherFiles = otherFiles;
  }

  /** Returns {@code exact}, which found a difference, if noise explains nothing of it. */
  Verdict revise(String name, Verdict exact) throws IOException {
    pairing = new Pairing(tolerance, LONGEST_UNSORTED_SEARCH);
    forEachUnequal(this::pairNearby);
    // Sorting takes disk space, so it is only for outputs that may still agree.
    if (!pairing.isComplete() && hasFractions && shapes.isEven()) {
      pairing = new Pairing(tolerance, Integer.MAX_VALUE);
      pairSorted();
    }
    if (pairing.noisyPairs == 0) {
      return exact.withDetails(neededToleranceLines());
    } else if (pairing.hasGivenUp()) {
      return exact
          .withDetails(Arrays.asList("These records include some that differ only by noise."))
          .withDetails(neededToleranceLines());
    }
    Verdict verdict = pairing.isComplete() ? onlyNoise(name) : beyondNoise(name);
    return verdict.withNoise(pairing.noisyPairs, pairing.largestNoise);
  }

  private void forEachUnequal(Visitor visitor) throws IOException {
    try (Records stock = new Records(conf, stockFiles);
        Records other = new Records(conf, otherFiles)) {
      while (stock.advance() | other.advance()) {
        if (!Arrays.equals(stock.record, other.record)) {
          visitor.visit(stock.numeric(), other.numeric());
        }
      }
    }
  }

  private void pairNearby(NumericRecord stock, NumericRecord other) {
    if (pairing.pair(stock, other)) {
      return;
    }
    isInOrder = false;
    double needed =
        stock == null || other == null
            ? Double.POSITIVE_INFINITY
            : stock.noiseBetween(other, Tolerance.WIDEST);
    neededTolerance = Math.max(neededTolerance, needed);
    note(stock, 1);
    note(other, -1);
    pairing.seek(stock, other);
  }

  private void note(NumericRecord record, int side) {
    if (record != null) {
      shapes.add(record.shape.getDigest(), side);
      hasFractions |= !record.numbers.stream().allMatch(Quantity::isWhole);
    }
  }

  /** The shapes are even, so both outputs have the same number of records. */
  private void pairSorted() throws IOException {
    try (SortedByShape stocks = new SortedByShape(tolerance);
        SortedByShape others = new SortedByShape(tolerance)) {
      forEachUnequal(
          (stock, other) -> {
            if (!pairing.pair(stock, other)) {
              stocks.add(stock);
              others.add(other);
            }
          });
      stocks.sort();
      others.sort();
      for (NumericRecord stock = stocks.next(); stock != null; stock = stocks.next()) {
        NumericRecord other = others.next();
        if (!pairing.pair(stock, other)) {
          pairing.seek(stock, other);
        }
      }
    }
  }

  private Verdict onlyNoise(String name) {
    NumericRecord[] pair = pairing.noisiest;
    return new Verdict(
        isInOrder ? Kind.NOISE : Kind.NOISE_REORDERED,
        Verdict.sideBySide(
            "The largest is in record " + pair[0].position + " of " + name,
            pair[0].shown,
            pair[1].shown));
  }

  private Verdict beyondNoise(String name) {
    Optional<NumericRecord> stock = pairing.stock.earliest();
    Optional<NumericRecord> other =
        stock.isPresent() ? pairing.other.counterpartOf(stock.get()) : pairing.other.earliest();
    long position = stock.orElseGet(other::get).position;
    List<String> lines =
        Verdict.sideBySide(
            "The first difference beyond noise is record " + position + " of " + name,
            stock.map(record -> record.shown).orElse("(no such record)"),
            other.map(record -> record.shown).orElse("(no such record)"));
    return new Verdict(Kind.DIFFERENT, lines)
        .withUnmatched(pairing.stock.count(), pairing.other.count(), false)
        .withDetails(neededToleranceLines());
  }

  private List<String> neededToleranceLines() {
    List<String> lines = new ArrayList<>();
    if (neededTolerance > 0 && Double.isFinite(neededTolerance)) {
      lines.add(
          "There, only numbers with a fraction differ, by a relative "
              + Verdict.roundedUp(neededTolerance)
              + " at most. --tolerance sets how much is noise.");
    }
    return lines;
  }
}
