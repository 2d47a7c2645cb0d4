package dev.spillway.cli.survey;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.jobhistory.EventReader;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;

/** Reads one job's two files. Whatever is wrong with them becomes that history's problem. */
final class HistoryReader {
  private HistoryReader() {}

  static History read(HistoryFiles files, String file) {
    History history = new History(file);
    Path path = HistoryFiles.path(file);
    try (InputStream in = files.open(path)) {
      readEvents(in, history);
    } catch (IOException unopened) {
      history.problem = Problems.Kind.UNREADABLE;
      history.cause = Problems.causeOf(unopened);
    }
    if (history.hasSucceeded()) {
      readSettings(files, HistoryFiles.configurationOf(path), history);
    }
    return history;
  }

  /** Hadoop's {@code JobHistoryParser} wraps the same reader, but keeps every task's counters. */
  private static void readEvents(InputStream in, History history) {
    EventTally tally = new EventTally(history);
    try {
      EventReader events = new EventReader(new DataInputStream(new BufferedInputStream(in)));
      for (HistoryEvent event = events.getNextEvent();
          event != null;
          event = events.getNextEvent()) {
        tally.add(event);
      }
    } catch (IOException | RuntimeException | OutOfMemoryError damage) {
      // Avro allocates as much as a damaged length asks for.
      history.problem = Problems.Kind.DAMAGED;
      history.cause = Problems.causeOf(damage);
    }
  }

  private static void readSettings(HistoryFiles files, Path path, History history) {
    try (InputStream in = files.open(path)) {
      history.settings = new JobSettings(in, history.isUber);
    } catch (IOException | RuntimeException unusable) {
      history.problem = Problems.Kind.NO_CONFIGURATION;
      boolean isMissing = unusable instanceof FileNotFoundException;
      history.cause =
          path.getName() + (isMissing ? " is missing" : ": " + Problems.causeOf(unusable));
      return;
    }
    if (!history.settings.hasOurCounters) {
      // Only the settings tell that such a job ran on Spillway, and nothing tells of a fallback.
      history.nativeMaps =
          history.settings.hasOurCollector && !history.isMapOnly() ? history.maps : 0;
      history.nativeReducers = history.settings.hasOurShuffle ? history.reducers : 0;
    }
  }
}
