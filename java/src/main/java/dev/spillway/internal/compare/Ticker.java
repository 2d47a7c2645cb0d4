package dev.spillway.internal.compare;

import java.io.IOException;

/** What long work calls now and then. */
public interface Ticker {
  /** Reports progress, or throws if the task should stop. */
  void tick() throws IOException;
}
