package dev.spillway.internal.record;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.Serializer;

/** Reads a combiner's input where only identical keys are equal, so no comparator is asked. */
public final class KeyGroups<K, V> {
  private final RecordInput input;
  private final RecordTypes types;

  private final ObjectReader keys;
  private final ObjectReader values;
  private final ByteSink groupKey = new ByteSink(64);
  private long recordsRead;

  /** The current record; null before the first. The input stands on the one after it. */
  public K key;

  public V value;
  public boolean hasNext;
  public boolean nextIsInGroup;

  public KeyGroups(RecordInput input, RecordTypes types) throws IOException {
    this.input = input;
    this.types = types;

    keys = ObjectReader.of(types.keyClass, types.keyIsWritable, types);
    values = ObjectReader.of(types.valueClass, types.valueIsWritable, types);
    hasNext = input.next();
  }

  /** As in stock, reads the key again for each value: the combiner may have changed its object. */
  @SuppressWarnings("unchecked")
  public void advance() throws IOException {
    if (!nextIsInGroup) {
      input.copyKeyTo(groupKey);
    }
    key = (K) keys.read(groupKey.bytes, 0, groupKey.length);
    value = (V) input.readValue(values);
    recordsRead++;
    hasNext = input.next();
    nextIsInGroup = hasNext && input.hasKey(groupKey);
  }

  /** Leaves out those of the {@link #remainder}. */
  public long recordsRead() {
    return recordsRead;
  }

  /** Gives up the input from the current record on, for another reader to read and count. */
  @SuppressWarnings("unchecked")
  public SortedRecords remainder() throws IOException {
    Remainder remainder = new Remainder();
    if (key != null) {
      recordsRead--;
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

  private final class Remainder implements SortedRecords {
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
    public DataInputBuffer key() throws IOException {
      return position == CURRENT ? currentKey : input.key();
    }

    @Override
    public DataInputBuffer value() throws IOException {
      return position == CURRENT ? currentValue : input.value();
    }
  }
}
