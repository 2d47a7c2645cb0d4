package dev.spillway.internal.key;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;

/** Who orders the keys: native code that knows their fields, or the job's comparator. */
public final class KeyOrder {
  /** They cross by name. {@code OrderSource} in {@code src/task/settings.rs} explains them. */
  public enum Source {
    JAVA,
    EXACT,
    PARTIAL,
    DECLARED,
    INFERRED
  }

  public final RawComparator<?> comparator;
  public final Source source;

  /** Null if the source is {@code JAVA} or {@code INFERRED}. */
  public final KeyField fields;

  /** Whether keys with different bytes can be equal. */
  public final boolean hasTies;

  /** Whether the comparator keeps state, so that threads must take turns with it. */
  public final boolean hasState;

  /** An order about whose comparator nothing more is known. */
  KeyOrder(RawComparator<?> comparator, Source source, KeyField fields) {
    this(comparator, source, fields, true, true);
  }

  KeyOrder(
      RawComparator<?> comparator,
      Source source,
      KeyField fields,
      boolean hasTies,
      boolean hasState) {
    this.hasTies = hasTies;
    this.hasState = hasState;
    this.comparator = comparator;
    this.source = fields == null && source != Source.INFERRED ? Source.JAVA : source;
    this.fields = fields;
  }

  public static KeyOrder of(RawComparator<?> comparator, Settings settings, RecordTypes types)
      throws IOException {
    KeyField layout = KeyLayout.parse(Settings.text(types.conf, Settings.KEY_LAYOUT));
    KeyOrder known = KnownOrders.of(comparator, types, types.conf);
    if (known.source != Source.JAVA) {
      return known;
    }
    boolean infers = layout == null && settings.infers;
    return new KeyOrder(known.comparator, infers ? Source.INFERRED : Source.DECLARED, layout);
  }

  @Override
  public String toString() {
    String name = comparator.getClass().getName();
    if (source == Source.JAVA) {
      return "in Java, by " + name;
    }
    if (source == Source.INFERRED) {
      return "inferred from the first keys, or else in Java, by " + name;
    }
    return source == Source.DECLARED
        ? "native, by " + Settings.KEY_LAYOUT + ", checked by " + name
        : "native, as " + name;
  }
}
