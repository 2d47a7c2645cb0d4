package dev.spillway.cli;

import java.util.ArrayList;
import java.util.List;

/** What counts as a difference between two outputs. */
final class Criteria {
  final List<Exclusion> exclusions = new ArrayList<>();
  Tolerance tolerance = Tolerance.USUAL;

  /** Under a secondary sort, records with the same key in the output may not change places. */
  boolean keysHaveInnerOrder;
}
