package dev.spillway.internal.key;

import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Guesses a key's layout from a sample of keys, by probing a comparator and keys that the task
 * never uses. No sample proves an order, so the task has its own comparator check what the guess
 * sorts.
 */
public final class Inference {
  /** As {@code spillway.key.layout} takes it, or null if there is none. */
  public String layout;

  /** Why there is none. */
  public String obstacle;

  private final KeyReader reader;
  private final RawComparator<?> comparator;
  private final Reading[] keys;

  /** The sample is empty if the task is too small. */
  public Inference(JobConf job, RecordTypes types, KeyOrder order, List<byte[]> sample)
      throws IOException {
    reader = new KeyReader(job, types);
    comparator = sample.isEmpty() ? null : another(order.comparator, job);
    keys = new Reading[sample.size()];
    if (comparator == null) {
      obstacle =
          sample.isEmpty()
              ? "the task has too few keys to repay a guess"
              : "the comparator cannot be made a second time";
      return;
    }
    for (int key = 0; key < keys.length; key++) {
      keys[key] = reader.read(sample.get(key));
    }
    List<SampledField> fields = KeyShape.of(reader, keys);
    int understood = tryFields(KeyShape.withTail(keys, fields, fields.size()));
    String firstObstacle = obstacle;
    // The comparator may take the rest of the key, or all of it, as bytes.
    if (layout == null && understood > 0 && understood < fields.size()) {
      tryFields(KeyShape.withTail(keys, fields, understood));
    }
    if (layout == null && !fields.isEmpty()) {
      tryFields(KeyShape.withTail(keys, fields, 0));
    }
    obstacle = layout == null ? firstObstacle : null;
  }

  /** A registered comparator is one object for the whole JVM, and may keep state. */
  private static RawComparator<?> another(RawComparator<?> used, JobConf job) {
    try {
      RawComparator<?> another =
          used.getClass() == WritableComparator.class
              ? job.getOutputKeyComparator()
              : ReflectionUtils.newInstance(used.getClass(), job);
      return another == used ? null : another;
    } catch (RuntimeException | LinkageError unseen) {
      return null;
    }
  }

  /** Sets the layout or the obstacle, and returns how many of the first fields have an order. */
  private int tryFields(List<SampledField> fields) throws IOException {
    Probes probes = new Probes(comparator, reader, fields);
    List<FieldOrder> written = new ArrayList<>();
    List<FieldOrder> ranked = new ArrayList<>();
    for (SampledField field : fields) {
      FieldOrder order = FieldOrder.of(field, probes);
      if (order == null) {
        obstacle =
            "no type of a layout has the comparator's order for field " + (written.size() + 1);
        return written.size();
      }
      written.add(order);
      if (order.direction != 0) {
        int rank = ranked.size();
        while (rank > 0 && order.outranks(ranked.get(rank - 1), probes)) {
          rank--;
        }
        ranked.add(rank, order);
      }
    }
    if (sortsTheSample(ranked, probes)) {
      layout = describe(written, ranked);
    } else {
      obstacle = "the comparator does not order the keys field by field";
    }
    return written.size();
  }

  private boolean sortsTheSample(List<FieldOrder> ranked, Probes probes) {
    Comparator<Integer> byFields =
        (first, second) -> {
          int sign = 0;
          for (int rank = 0; rank < ranked.size() && sign == 0; rank++) {
            sign = ranked.get(rank).compare(first, second);
          }
          return sign;
        };
    List<Integer> sorted = new ArrayList<>();
    for (int key = 0; key < keys.length; key++) {
      sorted.add(key);
    }
    try {
      sorted.sort(byFields);
    } catch (IllegalArgumentException notAnOrder) {
      return false;
    }
    for (int place = 1; place < keys.length; place++) {
      int first = sorted.get(place - 1);
      int second = sorted.get(place);
      if (!Arrays.equals(keys[first].bytes, keys[second].bytes)) {
        // The two may be of different partitions, between which a comparator may throw.
        int sign = probes.compare(keys[first], keys[second]);
        if (sign != Probes.UNANSWERED && sign != byFields.compare(first, second)) {
          return false;
        }
      }
    }
    return true;
  }

  private static String describe(List<FieldOrder> written, List<FieldOrder> ranked) {
    List<FieldOrder> counting = new ArrayList<>(written);
    counting.retainAll(ranked);
    boolean hasRanks = !counting.equals(ranked);
    boolean isBytes = !hasRanks;
    StringJoiner layout = new StringJoiner(",");
    int end = counting.isEmpty() ? 0 : written.indexOf(counting.get(counting.size() - 1)) + 1;
    for (FieldOrder order : written) {
      isBytes &=
          order.direction > 0 && (order.type == FieldType.FIXED || order.type == FieldType.TAIL);
    }
    for (FieldOrder order : written.subList(0, end)) {
      layout.add(
          order + (hasRanks && order.direction != 0 ? ":" + (ranked.indexOf(order) + 1) : ""));
    }
    // The whole key as bytes needs no sort key.
    return isBytes ? "tail" : end == 0 ? "tail:skip" : layout.toString();
  }
}
