package dev.spillway.internal.key;

import dev.spillway.internal.key.KeyOrder.Source;
import java.lang.reflect.Method;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;

/**
 * The comparators of Pig's MapReduce and Tez jobs. {@code src/order/pig.rs} orders those of tuples.
 */
final class PigKeys {
  static final String PACKAGE = "org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.";

  /** These sort groups and joins, by the bytes of the whole key whatever its type. */
  private static final String GROUPING =
      "JobControlCompiler\\$Pig(Boolean|Int|Long|Float|Double|BigInteger|BigDecimal|DateTime"
          + "|CharArray|DBA|Tuple|Bag)WritableComparator";

  /** On Tez, these sort groups alike. Only their comparison of objects has ties and state. */
  private static final String TEZ_GROUPING =
      "PigWritableComparators\\$Pig((Boolean|Int|Long|Float|Double|BigInteger|BigDecimal|DateTime"
          + "|Text|Bytes)Raw|TupleSort)BytesComparator";

  /** On Tez, a skewed join's comparator extends the one that has no "Partition" in its name. */
  private static final Pattern TEZ_SKEWED_JOIN =
      Pattern.compile("PigWritableComparators\\$(Pig\\w+)PartitionComparator");

  private static final String TUPLE_COMPARATOR =
      "org.apache.pig.data.BinInterSedes$BinInterSedesTupleRawComparator";

  private final ClassLoader pig;
  private final boolean[] ascending;

  /** Null if there is no secondary key. */
  private final boolean[] secondaryAscending;

  private PigKeys(ClassLoader pig, Configuration job) throws ReflectiveOperationException {
    this.pig = pig;
    Method read =
        Class.forName("org.apache.pig.impl.util.ObjectSerializer", true, pig)
            .getMethod("deserialize", String.class);
    boolean[] main = (boolean[]) read.invoke(null, job.get("pig.sortOrder"));
    ascending = main == null ? new boolean[] {true} : main;
    secondaryAscending = (boolean[]) read.invoke(null, job.get("pig.secondarySortOrder"));
  }

  static KeyOrder order(RawComparator<?> comparator, Configuration job) {
    String name = comparator.getClass().getName().substring(PACKAGE.length());
    if (name.matches(GROUPING) || name.matches(TEZ_GROUPING)) {
      return new KeyOrder(comparator, Source.EXACT, KeyField.of(KeyCodes.TAIL, 0), false, false);
    }
    KeyField fields;
    try {
      fields = new PigKeys(comparator.getClass().getClassLoader(), job).fields(name);
    } catch (ReflectiveOperationException anotherRelease) {
      fields = null;
    }
    return new KeyOrder(comparator, Source.PARTIAL, fields);
  }

  private KeyField fields(String comparator) throws ReflectiveOperationException {
    if (ascending.length == 0) {
      return null;
    }
    Matcher skewedJoin = TEZ_SKEWED_JOIN.matcher(comparator);
    if (skewedJoin.matches()) {
      KeyField type = KeyField.of(KeyCodes.SIGNED, Byte.BYTES).skipped();
      KeyField key = afterType(skewedJoin.group(1) + "Comparator");
      return key == null ? null : KeyField.of(KeyCodes.RECORD, Arrays.asList(type, key));
    }
    switch (comparator) {
      case "PigBooleanRawComparator":
        return scalar(KeyField.of(KeyCodes.SIGNED, Byte.BYTES));
      case "PigIntRawComparator":
        return scalar(KeyField.of(KeyCodes.SIGNED, Integer.BYTES));
      case "PigLongRawComparator":
      case "PigDateTimeRawComparator":
        return scalar(KeyField.of(KeyCodes.SIGNED, Long.BYTES));
      case "PigFloatRawComparator":
        return scalar(KeyField.of(KeyCodes.FLOAT));
      case "PigDoubleRawComparator":
        return scalar(KeyField.of(KeyCodes.PIG_DOUBLE));
      case "PigTextRawComparator":
        return scalar(KeyField.of(KeyCodes.TEXT));
      case "PigBytesRawComparator":
        return ascending.length == 1 && secondaryAscending == null
            ? tuples(KeyCodes.PIG_BYTES)
            : null;
      case "PigTupleSortComparator":
        return tuples(KeyCodes.PIG_TUPLE);
      case "PigSecondaryKeyComparator":
        return tuples(KeyCodes.PIG_SECONDARY_KEY);
      default:
        return null;
    }
  }

  /**
   * A skewed join skips the key's type, but gives this comparator the whole key's length. So text
   * counts together with the index after it, and a byte array with a byte beyond the key.
   */
  private KeyField afterType(String comparator) throws ReflectiveOperationException {
    switch (comparator) {
      case "PigTextRawComparator":
        return scalar(KeyField.of(KeyCodes.TAIL_AFTER_VINT));
      case "PigBytesRawComparator":
        return null;
      default:
        return fields(comparator);
    }
  }

  /** Nulls come first, by their index, which no other key's order depends on. */
  private KeyField scalar(KeyField value) {
    KeyField index = KeyField.of(KeyCodes.SIGNED, Byte.BYTES);
    KeyField key =
        KeyField.of(
            KeyCodes.RECORD,
            Arrays.asList(
                KeyField.of(KeyCodes.FLAG).descending(),
                value.presentIf(false),
                index.presentIf(true)));
    return ascending[0] ? key : key.descending();
  }

  /** Returns null if the job has replaced Pig's tuples, and with them their comparator. */
  private KeyField tuples(int comparator) throws ReflectiveOperationException {
    Class<?> factory = Class.forName("org.apache.pig.data.TupleFactory", true, pig);
    Object compares =
        factory
            .getMethod("tupleRawComparatorClass")
            .invoke(factory.getMethod("getInstance").invoke(null));
    if (compares == null || !((Class<?>) compares).getName().equals(TUPLE_COMPARATOR)) {
      return null;
    }
    boolean[] secondary = secondaryAscending == null ? new boolean[0] : secondaryAscending;
    IntBuffer words = IntBuffer.allocate(4 + ascending.length + secondary.length);
    words.put(comparator).put(secondaryAscending == null ? 0 : 1);
    for (boolean[] directions : Arrays.asList(ascending, secondary)) {
      words.put(directions.length);
      for (boolean isAscending : directions) {
        words.put(isAscending ? 0 : 1);
      }
    }
    return KeyField.of(KeyCodes.PIG, words.array());
  }
}
