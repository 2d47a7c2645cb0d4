package dev.spillway.internal.engine;

import dev.spillway.internal.compare.JavaOrder;
import dev.spillway.internal.filter.JavaFilter;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;

/**
 * The objects that native code calls for one task. {@code src/bridge/upcalls.rs} reads these fields
 * by name, and {@code src/task/java.rs} gives each call's contract. A buffer argument is native
 * memory that is valid only during the call.
 */
public final class JavaSide {
  final Disks disks;
  final TaskMonitor monitor;
  final Workers workers = new Workers();
  final HeapLoan loan = new HeapLoan();
  final JavaOrder order;
  final OrderChanges orderChanges;

  /** Each is null where native code does the work itself. */
  public Combiner<?, ?> combiner;

  public JavaFilter codec;
  public JavaFilter cipher;

  /** With {@code hidesKeys}, no key is shown in the log. */
  public JavaSide(RecordTypes types, KeyOrder keys, boolean hidesKeys, TaskStatus task, Disks disks)
      throws IOException {
    this.disks = disks;
    monitor = new TaskMonitor(task, types.conf);
    order = new JavaOrder(keys.comparator, monitor, task.isMap());
    orderChanges = new OrderChanges(types, keys.source, hidesKeys, task);
  }

  /** Says where the time has gone. Call it once, when the task has succeeded. */
  public String summary() {
    return monitor.times.close(disks.spills());
  }
}
