package dev.spillway.internal.mapreduce;

import dev.spillway.internal.record.KeyGroups;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.task.TaskInputOutputContextImpl;

/**
 * A new-API combiner's context over {@link KeyGroups}. Few combiners mark their values to read them
 * twice; one that does is served by Hadoop's own context from there on.
 */
final class GroupsContext<K, V> extends TaskInputOutputContextImpl<K, V, K, V>
    implements ReduceContext<K, V, K, V> {
  private final JavaCombiner<K, V> combiner;
  private final KeyGroups<K, V> groups;
  private final Values values = new Values();

  /** Whether the current value is the first of its group, and not iterated over yet. */
  private boolean isFirstUnread;

  /** Both null until a mark. */
  private ReduceContext<K, V, K, V> hadoop;

  private ValueIterator<V> hadoopValues;

  GroupsContext(JavaCombiner<K, V> combiner, KeyGroups<K, V> groups) {
    super(
        combiner.job,
        combiner.task.id,
        combiner.output,
        null,
        (StatusReporter) combiner.task.reporter);
    this.combiner = combiner;
    this.groups = groups;
  }

  @Override
  public boolean nextKey() throws IOException, InterruptedException {
    if (hadoop != null) {
      return hadoop.nextKey();
    }
    while (groups.nextIsInGroup) {
      groups.advance();
    }
    isFirstUnread = false;
    return groups.hasNext && nextKeyValue();
  }

  @Override
  public boolean nextKeyValue() throws IOException, InterruptedException {
    if (hadoop != null) {
      return hadoop.nextKeyValue();
    }
    if (!groups.hasNext) {
      groups.key = null;
      groups.value = null;
      return false;
    }
    isFirstUnread = !groups.nextIsInGroup;
    groups.advance();
    return true;
  }

  @Override
  public K getCurrentKey() throws IOException, InterruptedException {
    return hadoop == null ? groups.key : hadoop.getCurrentKey();
  }

  @Override
  public V getCurrentValue() throws IOException, InterruptedException {
    return hadoop == null ? groups.value : hadoop.getCurrentValue();
  }

  @Override
  public Iterable<V> getValues() {
    return values;
  }

  private void switchToHadoop() throws IOException {
    try {
      hadoop = combiner.hadoopContext(groups.remainder());
      hadoopValues = (ValueIterator<V>) hadoop.getValues().iterator();
      if (groups.key != null && hadoop.nextKey() && !isFirstUnread) {
        hadoopValues.next();
      }
    } catch (InterruptedException interrupt) {
      throw JavaCombiner.interrupted(interrupt);
    }
  }

  private final class Values implements Iterable<V>, ValueIterator<V> {
    @Override
    public Iterator<V> iterator() {
      return this;
    }

    @Override
    public boolean hasNext() {
      return hadoop == null ? isFirstUnread || groups.nextIsInGroup : hadoopValues.hasNext();
    }

    @Override
    public V next() {
      if (hadoop != null) {
        return hadoopValues.next();
      }
      if (isFirstUnread) {
        isFirstUnread = false;
      } else if (groups.nextIsInGroup) {
        try {
          groups.advance();
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
      } else {
        throw new NoSuchElementException("the key has no more values");
      }
      return groups.value;
    }

    @Override
    public void mark() throws IOException {
      if (hadoop == null) {
        switchToHadoop();
      }
      hadoopValues.mark();
    }

    @Override
    public void reset() throws IOException {
      if (hadoop == null) {
        throw new IOException("Spillway: the combiner resets values that it has not marked");
      }
      hadoopValues.reset();
    }

    @Override
    public void clearMark() throws IOException {
      if (hadoop != null) {
        hadoopValues.clearMark();
      }
    }

    @Override
    public void resetBackupStore() throws IOException {
      if (hadoop != null) {
        hadoopValues.resetBackupStore();
      }
    }
  }
}
