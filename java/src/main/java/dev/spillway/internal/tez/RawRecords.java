package dev.spillway.internal.tez;

import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordInput;
import dev.spillway.internal.record.RepeatedKeys;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.util.Progress;
import org.apache.tez.runtime.library.common.sort.impl.TezRawKeyValueIterator;

/** Sorted records, as Tez's readers and combiners take them. */
class RawRecords implements TezRawKeyValueIterator {
  private final RecordInput input;
  private final RepeatedKeys keys;

  /**
   * Null once it is known whether identical keys are equal. {@code folding.rs} says why it asks.
   */
  private RawComparator<?> unasked;

  private boolean identicalAreEqual = true;

  /** Whether {@link #hasNext} has moved on already, and whether that has found a record. */
  private boolean isAhead;

  private boolean hasRecord;
  private boolean isRepeat;

  RawRecords(RecordInput input, KeyOrder order) {
    this.input = input;
    keys = new RepeatedKeys(input);
    unasked = order.source == KeyOrder.Source.EXACT ? null : order.comparator;
  }

  /** As in stock's merge, this ends the current record. */
  @Override
  public final boolean hasNext() throws IOException {
    if (!isAhead) {
      hasRecord = input.next();
      isRepeat = hasRecord && keys.repeats();
      isAhead = true;
    }
    return hasRecord;
  }

  @Override
  public final boolean next() throws IOException {
    hasNext();
    isAhead = false;
    return hasRecord;
  }

  @Override
  public final boolean isSameKey() throws IOException {
    if (isRepeat && unasked != null) {
      ask();
    }
    return isRepeat && identicalAreEqual;
  }

  private void ask() throws IOException {
    DataInputBuffer key = input.key();
    int start = key.getPosition();
    int length = key.getLength() - start;
    synchronized (unasked) {
      identicalAreEqual =
          unasked.compare(key.getData(), start, length, key.getData(), start, length) == 0;
    }
    unasked = null;
  }

  @Override
  public final DataInputBuffer getKey() throws IOException {
    return input.key();
  }

  @Override
  public final DataInputBuffer getValue() throws IOException {
    return input.value();
  }

  /** As in stock, a combiner's input shows none. */
  @Override
  public Progress getProgress() {
    return new Progress();
  }

  @Override
  public void close() {}
}
