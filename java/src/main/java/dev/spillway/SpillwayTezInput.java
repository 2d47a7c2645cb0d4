package dev.spillway;

import dev.spillway.internal.tez.NativeInput;
import dev.spillway.internal.tez.TaskEdge;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.InputContext;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;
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

  /** Tez makes one for each sorted input of a task. */
  public SpillwayTezInput(InputContext context, int sources) {
    super(context, sources);
    edge = new TaskEdge(context, OrderedGroupedKVInput.class);
  }

  @Override
  public synchronized void start() throws IOException {
    // Spillway fetches segments to disk that stock would check, and fetch again, in memory.
    conf.setBoolean(TezRuntimeConfiguration.TEZ_RUNTIME_SHUFFLE_FETCH_VERIFY_DISK_CHECKSUM, true);
    super.start();
    if (earlyEvents != null && shuffle != null) {
      long granted = memoryUpdateCallbackHandler.getMemoryAssigned();
      NativeInput.serve(edge, conf, shuffle, getNumPhysicalInputs(), granted);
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
  public synchronized List<Event> close() throws IOException {
    try {
      return super.close();
    } finally {
      edge.close();
    }
  }
}
