package dev.spillway;

import dev.spillway.internal.tez.NativeInput;
import dev.spillway.internal.tez.TaskEdge;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.tez.dag.api.TezException;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.InputContext;
import org.apache.tez.runtime.library.input.OrderedGroupedInputLegacy;
import org.apache.tez.runtime.library.input.OrderedGroupedKVInput;

/**
 * Tez's sorted input, with Tez's own fetchers and the merge in native code. {@link
 * SpillwayTezScheduler} puts it in stock's place.
 *
 * <p>An input that cannot run natively is stock's, unless {@code spillway.fallback} is false.
 */
public class SpillwayTezInput extends OrderedGroupedInputLegacy {
  private final TaskEdge edge;

  /** Events start fetchers, so they wait until the merge is chosen. It is null after that. */
  private List<Event> earlyEvents = new ArrayList<>();

  /** Null unless it runs natively. */
  private volatile NativeInput input;

  /** Tez makes one for each sorted input of a task. */
  public SpillwayTezInput(InputContext context, int sources) {
    super(context, sources);
    edge = new TaskEdge(context, OrderedGroupedKVInput.class);
  }

  @Override
  public synchronized void start() throws IOException {
    super.start();
    if (earlyEvents != null && shuffle != null) {
      long granted = memoryUpdateCallbackHandler.getMemoryAssigned();
      input = NativeInput.open(edge, conf, shuffle, getNumPhysicalInputs(), granted);
      List<Event> events = earlyEvents;
      earlyEvents = null;
      super.handleEvents(events);
    }
  }

  @Override
  public void handleEvents(List<Event> events) throws IOException {
    synchronized (this) {
      if (earlyEvents != null && getNumPhysicalInputs() > 0) {
        earlyEvents.addAll(events);
        return;
      }
    }
    super.handleEvents(events);
  }

  @Override
  public void waitForInputReady() throws IOException, InterruptedException, TezException {
    if (input != null) {
      input.beginMerge();
    }
    super.waitForInputReady();
  }

  /** Stock's own merge has had no segment. */
  @Override
  protected synchronized void createValuesIterator() throws IOException {
    if (input != null) {
      rawIter = input.records();
    }
    super.createValuesIterator();
  }

  @Override
  public synchronized List<Event> close() throws IOException {
    try {
      return super.close();
    } finally {
      if (input != null) {
        input.close();
      }
      edge.close();
    }
  }
}
