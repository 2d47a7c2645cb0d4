package dev.spillway;

import dev.spillway.internal.tez.NativeOutput;
import dev.spillway.internal.tez.TaskEdge;
import java.io.IOException;
import java.util.List;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.OutputContext;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.output.OrderedPartitionedKVOutput;

/**
 * Tez's sorted output, with the sorting in native code. {@link SpillwayTezScheduler} puts it in
 * stock's place.
 *
 * <p>An output that cannot run natively is stock's, unless {@code spillway.fallback} is false.
 */
public class SpillwayTezOutput extends OrderedPartitionedKVOutput {
  private final TaskEdge edge;
  private boolean isStarted;

  /** Null unless it is running natively. */
  private NativeOutput output;

  /** Tez makes one for each sorted output of a task. */
  public SpillwayTezOutput(OutputContext context, int partitions) {
    super(context, partitions);
    edge = new TaskEdge(context, OrderedPartitionedKVOutput.class);
  }

  @Override
  public synchronized void start() throws Exception {
    if (!isStarted) {
      memoryUpdateCallbackHandler.validateUpdateReceived();
      long granted = memoryUpdateCallbackHandler.getMemoryAssigned();
      output = NativeOutput.open(edge, conf, getNumPhysicalOutputs(), granted);
      if (output == null) {
        super.start();
      }
      isStarted = true;
    }
  }

  @Override
  public synchronized KeyValuesWriter getWriter() throws IOException {
    return output == null ? super.getWriter() : output;
  }

  @Override
  public synchronized List<Event> close() throws IOException {
    NativeOutput closing = output;
    output = null;
    try {
      return closing == null ? super.close() : closing.finish();
    } finally {
      edge.close();
    }
  }
}
