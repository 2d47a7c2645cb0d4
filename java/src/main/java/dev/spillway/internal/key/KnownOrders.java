package dev.spillway.internal.key;

import dev.spillway.internal.key.KeyOrder.Source;
import dev.spillway.internal.record.RecordTypes;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * The comparators whose order native code implements. Only the exact class counts, since a subclass
 * may reverse the order. They go by name, so that no tool's jar is needed.
 */
final class KnownOrders {
  private static final String IO = "org.apache.hadoop.io.";
  private static final String HBASE = "org.apache.hadoop.hbase.mapreduce.";

  private KnownOrders() {}

  static KeyOrder of(RawComparator<?> comparator, RecordTypes types, Configuration job) {
    String name = comparator.getClass().getName();
    if (name.startsWith(PigKeys.PACKAGE)) {
      return PigKeys.order(comparator, job);
    }
    switch (name) {
      case HBASE + "KeyOnlyCellComparable$KeyOnlyCellComparator":
        return new KeyOrder(comparator, Source.PARTIAL, KeyField.of(KeyCodes.CELL, 1));
      case HBASE + "Import$CellWritableComparable$CellWritableComparator":
      case HBASE + "Import$KeyValueWritableComparable$KeyValueWritableComparator":
        return new KeyOrder(comparator, Source.PARTIAL, KeyField.of(KeyCodes.CELL, 0));
      case "org.apache.tez.runtime.library.common.comparator.TezBytesComparator":
        return new KeyOrder(comparator, Source.EXACT, KeyField.of(KeyCodes.TAIL, 0), false, false);
      case IO + "WritableComparator":
        Class<?> compared = ((WritableComparator) comparator).getKeyClass();
        boolean isVint = compared == VIntWritable.class || compared == VLongWritable.class;
        return plan(
            comparator, isVint ? KeyField.of(KeyCodes.VINT) : null, compared.getName(), types);
      case "org.apache.avro.hadoop.io.AvroKeyComparator":
      case "org.apache.avro.mapred.AvroKeyComparator":
        return new KeyOrder(comparator, Source.PARTIAL, AvroKeys.fields(comparator, job));
      case "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator":
      case "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator":
        return KeyFieldOptions.areAbsent(job)
            ? plan(comparator, KeyField.of(KeyCodes.TAIL_AFTER_VINT), IO + "Text", types)
            : new KeyOrder(comparator, Source.PARTIAL, KeyFieldOptions.fields(job));
      default:
        String outerClass = name.substring(0, Math.max(0, name.indexOf('$')));
        return plan(comparator, nestedComparator(name), outerClass, types);
    }
  }

  /** A comparator may also be given keys other than its own, which may or may not fit it. */
  private static KeyOrder plan(
      RawComparator<?> comparator, KeyField fields, String ownKeyClass, RecordTypes types) {
    boolean isOwn = types.keyIsWritable && types.keyClass.getName().equals(ownKeyClass);
    if (!isOwn || fields == null) {
      return new KeyOrder(comparator, Source.PARTIAL, fields);
    }
    // The inherited comparison of vints reads both keys into objects of its own.
    boolean hasState = comparator.getClass() == WritableComparator.class;
    return new KeyOrder(comparator, Source.EXACT, fields, false, hasState);
  }

  private static KeyField nestedComparator(String name) {
    switch (name) {
      case IO + "Text$Comparator":
        return KeyField.of(KeyCodes.TAIL_AFTER_VINT);
      case IO + "BytesWritable$Comparator":
      case "org.apache.hadoop.hive.ql.io.HiveKey$Comparator":
      case "org.apache.hadoop.hbase.io.ImmutableBytesWritable$Comparator":
        return KeyField.of(KeyCodes.TAIL, Integer.BYTES);
      case IO + "BooleanWritable$Comparator":
        return KeyField.of(KeyCodes.TAIL, 0);
      case IO + "ByteWritable$Comparator":
        return KeyField.of(KeyCodes.SIGNED, Byte.BYTES);
      case IO + "ShortWritable$Comparator":
        return KeyField.of(KeyCodes.SIGNED, Short.BYTES);
      case IO + "IntWritable$Comparator":
        return KeyField.of(KeyCodes.SIGNED, Integer.BYTES);
      case IO + "LongWritable$Comparator":
        return KeyField.of(KeyCodes.SIGNED, Long.BYTES);
      case IO + "LongWritable$DecreasingComparator":
        return KeyField.of(KeyCodes.SIGNED, Long.BYTES).descending();
      case IO + "FloatWritable$Comparator":
        return KeyField.of(KeyCodes.FLOAT);
      case IO + "DoubleWritable$Comparator":
        return KeyField.of(KeyCodes.DOUBLE);
      case IO + "NullWritable$Comparator":
        return KeyField.of(KeyCodes.FIXED, 0);
      case IO + "MD5Hash$Comparator":
        return KeyField.of(KeyCodes.FIXED, 16);
      default:
        return null;
    }
  }
}
