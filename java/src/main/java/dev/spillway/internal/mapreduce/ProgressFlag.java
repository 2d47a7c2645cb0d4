package dev.spillway.internal.mapreduce;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.util.Progressable;

/**
 * Reports progress for each record. That sets a flag, which Hadoop clears every few seconds.
 * Setting it costs a memory fence and reading it next to nothing, so this sets it only when it is
 * clear.
 */
final class ProgressFlag implements Progressable {
  private final Progressable reporter;
  private final AtomicBoolean isSet;

  ProgressFlag(Progressable reporter) {
    this.reporter = reporter;
    isSet = flagOf(reporter);
  }

  /** Any reporter but Hadoop's own gets a flag that stays clear, and so hears of every record. */
  private static AtomicBoolean flagOf(Progressable reporter) {
    try {
      Field flag = Task.TaskReporter.class.getDeclaredField("progressFlag");
      flag.setAccessible(true);
      return Objects.requireNonNull((AtomicBoolean) flag.get(reporter));
    } catch (ReflectiveOperationException | RuntimeException otherReporter) {
      return new AtomicBoolean();
    }
  }

  @Override
  public void progress() {
    if (!isSet.get()) {
      reporter.progress();
    }
  }
}
