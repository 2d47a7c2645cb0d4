package dev.spillway.internal.engine;

import dev.spillway.internal.conf.Settings;

/**
 * How much memory a map task's records may take, and where. A task cannot know how much of its
 * container the job leaves unused, so in any container it takes that memory from the heap, as stock
 * does.
 */
public final class MemoryPlan {
  public final int bufferMb;
  public final boolean borrows;

  /** Whether the buffer is smaller than the framework's own. */
  final boolean isReduced;

  private final String origin;

  /**
   * {@code stockMb} is the value of {@code stockSetting}, which sizes the framework's own buffer.
   */
  public MemoryPlan(Settings settings, String stockSetting, int stockMb, boolean isInContainer) {
    boolean isOwn = settings.bufferMb > 0;
    bufferMb = isOwn ? settings.bufferMb : stockMb;
    borrows = isInContainer && !isOwn;
    isReduced = bufferMb < stockMb;
    origin = isOwn ? Settings.BUFFER_MB : stockSetting;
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
