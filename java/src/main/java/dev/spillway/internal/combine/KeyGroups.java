package dev.spillway.internal.combine;

import dev.spillway.internal.record.ByteSink;
import dev.spillway.internal.record.ObjectReader;
import dev.spillway.internal.record.RecordInput;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** Reads a combiner's input where only identical keys are equal, so no comparator is asked. */
final class KeyGroups<K, V> {
  private final RecordInput input;
  private final RecordTypes types;
  private final Counter inputRecords;
  private final ObjectReader keys;
  private final ObjectReader values;
  private final ByteSink groupKey = new ByteSink(64);
  private long uncounted;

  /** The current record; null before the first. The input stands on the one after it. */
  K key;

  V value;
  boolean hasNext;
  boolean nextIsInGroup;

  KeyGroups(RecordInput input, RecordTypes types, Counter inputRecords) throws IOException {
    this.input = input;
    this.types = types;
    this.inputRecords = inputRecords;
    keys = ObjectReader.of(types.keyClass, types.keyIsWritable, types);
    values = ObjectReader.of(types.valueClass, types.valueIsWritable, types);
    hasNext = input.next();
  }

  /** As in stock, reads the key again for each value: the combiner may have changed its object. */
  @SuppressWarnings("unchecked")
  void advance() throws IOException {
    if (!nextIsInGroup) {
      input.copyKeyTo(groupKey);
    }
    key = (K) keys.read(groupKey.bytes, 0, groupKey.length);
    value = (V) input.readValue(values);
    uncounted++;
    hasNext = input.next();
    nextIsInGroup = hasNext && input.hasKey(groupKey);
  }

  void count() {
    inputRecords.increment(uncounted);
    uncounted = 0;
  }

  /** Gives up the input from the current record on, for another reader to read and count. */
  @SuppressWarnings("unchecked")
  RawKeyValueIterator remainder() throws IOException {
    Remainder remainder = new Remainder();
    if (key != null) {
      uncounted--;
      DataOutputBuffer serialized = new DataOutputBuffer();
      Serializer<V> serializer =
          types.newSerializations().getSerializer((Class<V>) types.valueClass);
      serializer.open(serialized);
      serializer.serialize(value);
      remainder.currentKey.reset(groupKey.bytes, groupKey.length);
      remainder.currentValue.reset(serialized.getData(), serialized.getLength());
      remainder.position = Remainder.CURRENT - 1;
    }
    return remainder;
  }

  private final class Remainder implements RawKeyValueIterator {
    static final int CURRENT = 0;

    final DataInputBuffer currentKey = new DataInputBuffer();
    final DataInputBuffer currentValue = new DataInputBuffer();
    long position = CURRENT;

    @Override
    public boolean next() throws IOException {
      position++;
      return position == CURRENT || (position == CURRENT + 1 ? hasNext : input.next());
    }

    @Override
    public DataInputBuffer getKey() throws IOException {
      return position == CURRENT ? currentKey : input.key();
    }

    @Override
    public DataInputBuffer getValue() throws IOException {
      return position == CURRENT ? currentValue : input.value();
    }

    @Override
    public Progress getProgress() {
      return null;
    }

    @Override
    public void close() {}
  }
}
