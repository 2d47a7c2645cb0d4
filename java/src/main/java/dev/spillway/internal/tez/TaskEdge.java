package dev.spillway.internal.tez;

import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.NativeLibrary;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tez.dag.api.InputDescriptor;
import org.apache.tez.runtime.api.TaskContext;

/** One end of a sorted edge in a running task, from before Tez shares out the task's memory. */
public final class TaskEdge {
  private static final String CONTEXT = "org.apache.tez.runtime.api.impl.TezTaskContextImpl";

  /** A container runs one task at a time, and Tez makes all of its edges before it starts one. */
  private static final AtomicInteger OPEN = new AtomicInteger();

  final TaskContext context;
  private final AtomicBoolean isOpen = new AtomicBoolean(true);

  /** Null unless the edge must stay on stock. */
  private CannotRunNatively obstacle;

  /** Tez weighs a request for memory by the class's name, so this one asks as {@code stock}. */
  public TaskEdge(TaskContext context, Class<?> stock) {
    this.context = context;
    OPEN.incrementAndGet();
    try {
      Class<?> tezs = Class.forName(CONTEXT, false, TaskContext.class.getClassLoader());
      // In local mode the master shares the old descriptor. Only the new one's name is read.
      Private.field(tezs, "descriptor").set(context, InputDescriptor.create(stock.getName()));
    } catch (ReflectiveOperationException | IllegalArgumentException changed) {
      obstacle = differs(changed);
    }
  }

  static CannotRunNatively differs(Exception changed) {
    return new CannotRunNatively("this build of Tez differs: " + changed);
  }

  /** How many edges share the room beside the heap. */
  static int sharers() {
    return OPEN.get();
  }

  void loadLibrary() throws CannotRunNatively {
    if (obstacle != null) {
      throw obstacle;
    }
    NativeLibrary.load(context.getWorkDirs());
  }

  public void close() {
    if (isOpen.getAndSet(false)) {
      OPEN.decrementAndGet();
    }
  }
}
