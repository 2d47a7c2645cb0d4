package dev.spillway.cli.survey;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter.WriteMode;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobUnsuccessfulCompletionEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskStartedEvent;
import org.apache.hadoop.mapreduce.v2.jobhistory.FileNameIndexUtils;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobHistoryUtils;
import org.apache.hadoop.mapreduce.v2.jobhistory.JobIndexInfo;

/** A job that never ran, whose history and configuration Hadoop's own writers write. */
final class MadeJob {
  /** Noon on 1 March 2026. */
  private static final long FIRST_SUBMISSION = 1_772_366_400_000L;

  final JobID id;
  final Counters counters = new Counters();
  Configuration conf = new Configuration(false);
  String name;
  String user = "etl";
  WriteMode mode = WriteMode.BINARY;

  /** The job's last state. One that is still running has no last event. */
  String state = "SUCCEEDED";

  int maps = 2;
  int reducers = 1;

  /** Each task's. All tasks start together, so a reducer first waits for the maps. */
  long mapMillis = 20_000;

  long mapSortMillis = 4000;
  long shuffleMillis = 3000;
  long reduceMillis = 7000;

  private final long start;
  private EventWriter events;

  MadeJob(int number, String name) {
    id = new JobID("1772000000000", number);
    start = FIRST_SUBMISSION + number * 60_000L;
    this.name = name;
    conf.set(MRJobConfig.MAP_OUTPUT_KEY_CLASS, Text.class.getName());
    records(4_000_000);
  }

  MadeJob records(long count) {
    counters.findCounter(TaskCounter.MAP_INPUT_RECORDS).setValue(count);
    counters.findCounter(TaskCounter.MAP_OUTPUT_RECORDS).setValue(count);
    counters.findCounter(TaskCounter.MAP_OUTPUT_BYTES).setValue(50 * count);
    counters.findCounter(TaskCounter.REDUCE_INPUT_RECORDS).setValue(count);
    return this;
  }

  MadeJob set(String setting, String value) {
    conf.set(setting, value);
    return this;
  }

  MadeJob count(String spillwayCounter, long value) {
    counters.findCounter("Spillway", spillwayCounter).setValue(value);
    return this;
  }

  MadeJob onSpillway() {
    return count("NATIVE_TASKS", maps).count("NATIVE_REDUCES", reducers);
  }

  /** Shapes the job so that its tasks take this long in all. */
  MadeJob taking(long seconds) {
    mapMillis = seconds * 250;
    mapSortMillis = shuffleMillis = seconds * 100;
    reduceMillis = seconds * 150;
    return this;
  }

  Path confIn(Path folder) {
    return folder.resolve(JobHistoryUtils.getIntermediateConfFileName(TypeConverter.toYarn(id)));
  }

  /** Returns the history. */
  Path writeTo(Path folder) throws IOException {
    Path history = writeHistoryTo(Files.createDirectories(folder));
    try (OutputStream out = Files.newOutputStream(confIn(folder))) {
      conf.writeXml(out);
    }
    return history;
  }

  Path writeHistoryTo(Path folder) throws IOException {
    long end = start + mapMillis + shuffleMillis + reduceMillis;
    JobIndexInfo index =
        new JobIndexInfo(start, end, user, name, TypeConverter.toYarn(id), maps, reducers, state);
    Path file = folder.resolve(FileNameIndexUtils.getDoneFileName(index));
    events =
        new EventWriter(
            new FSDataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)), null),
            mode);
    write(
        new JobSubmittedEvent(id, name, user, start, "job.xml", Collections.emptyMap(), "default"));
    write(new JobInitedEvent(id, start, maps, reducers, "INITED", false));
    for (int map = 0; map < maps; map++) {
      writeTask(new TaskID(id, TaskType.MAP, map), start + mapMillis);
    }
    for (int reducer = 0; reducer < reducers; reducer++) {
      writeTask(new TaskID(id, TaskType.REDUCE, reducer), end);
    }
    if (state.equals("SUCCEEDED")) {
      write(
          new JobFinishedEvent(id, end, maps, reducers, 0, 0, 0, 0, counters, counters, counters));
    } else if (!state.equals("RUNNING")) {
      write(new JobUnsuccessfulCompletionEvent(id, end, maps, 0, 0, 0, 0, 0, state));
    }
    events.close();
    return file;
  }

  private void writeTask(TaskID task, long end) throws IOException {
    TaskType type = task.getTaskType();
    TaskAttemptID attempt = new TaskAttemptID(task, 0);
    write(new TaskStartedEvent(task, start, type, ""));
    write(new TaskAttemptStartedEvent(attempt, type, start, "node", 0, 0, "NODE_LOCAL", "VIRGIN"));
    write(
        type == TaskType.MAP
            ? new MapAttemptFinishedEvent(
                attempt,
                type,
                "SUCCEEDED",
                end - mapSortMillis,
                end,
                "node",
                0,
                "/rack",
                "",
                counters,
                null)
            : new ReduceAttemptFinishedEvent(
                attempt,
                type,
                "SUCCEEDED",
                end - reduceMillis,
                end - reduceMillis,
                end,
                "node",
                0,
                "/rack",
                "",
                counters,
                null));
    write(new TaskFinishedEvent(task, attempt, end, type, "SUCCEEDED", counters));
  }

  /** Hadoop's writer is public, but this method of it is not. */
  private void write(HistoryEvent event) throws IOException {
    try {
      Method write = EventWriter.class.getDeclaredMethod("write", HistoryEvent.class);
      write.setAccessible(true);
      write.invoke(events, event);
    } catch (ReflectiveOperationException failure) {
      throw new IOException(failure);
    }
  }
}
