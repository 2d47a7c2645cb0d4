package dev.spillway.internal.plan;

import dev.spillway.internal.conf.Settings;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * How much memory a map task's records may take, and where. A task cannot know how much of its
 * container the job leaves unused, so in any container it takes that memory from the heap, as stock
 * does.
 */
public final class MemoryPlan {
  public final int bufferMb;
  public final boolean borrows;
  private final String origin;

  public MemoryPlan(Settings settings, boolean isInContainer) {
    boolean isOwn = settings.bufferMb > 0;
    bufferMb = isOwn ? settings.bufferMb : settings.sortMb;
    borrows = isInContainer && !isOwn;
    origin = isOwn ? Settings.BUFFER_MB : MRJobConfig.IO_SORT_MB;
  }

  /** The framework's name would not tell: an uber job's reducer believes that it runs locally. */
  public static boolean isInContainer() {
    return System.getenv("CONTAINER_ID") != null;
  }

  @Override
  public String toString() {
    return bufferMb + " MB (" + origin + ")" + (borrows ? ", borrowed from the heap" : "");
  }
}
