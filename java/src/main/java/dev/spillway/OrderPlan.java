package dev.spillway;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Who orders the keys: native code that knows their fields, or the job's comparator. */
final class OrderPlan {
  /** In the order of {@code OrderSource} in {@code src/config.rs}, which explains them. */
  enum Source {
    JAVA,
    EXACT,
    PARTIAL,
    DECLARED
  }

  final RawComparator<?> comparator;
  final Source source;

  /** Null if the source is {@code JAVA}. */
  final KeyField fields;

  OrderPlan(RawComparator<?> comparator, Source source, KeyField fields) {
    this.comparator = comparator;
    this.source = fields == null ? Source.JAVA : source;
    this.fields = fields;
  }

  static OrderPlan of(JobConf job, RecordTypes types) throws IOException {
    KeyField layout = KeyLayout.parse(Settings.text(job, Settings.KEY_LAYOUT));
    if (job.get(MRJobConfig.KEY_COMPARATOR) == null
        && !WritableComparable.class.isAssignableFrom(types.keyClass)) {
      throw new IOException(
          String.format(
              "The map output key class %s is not a WritableComparable, so the job must set %s",
              types.keyClass.getName(), MRJobConfig.KEY_COMPARATOR));
    }
    OrderPlan known = KnownOrders.of(job.getOutputKeyComparator(), types, job);
    return known.source == Source.JAVA
        ? new OrderPlan(known.comparator, Source.DECLARED, layout)
        : known;
  }

  @Override
  public String toString() {
    String name = comparator.getClass().getName();
    if (source == Source.JAVA) {
      return "in Java, by " + name;
    }
    return source == Source.DECLARED
        ? "native, by " + Settings.KEY_LAYOUT + ", checked by " + name
        : "native, as " + name;
  }
}
