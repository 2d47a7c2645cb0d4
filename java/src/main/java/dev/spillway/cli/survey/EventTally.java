package dev.spillway.cli.survey;

import dev.spillway.internal.engine.TaskStatus;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.AbstractCounterGroup;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptUnsuccessfulCompletionEvent;

/** Adds a history's events up as they pass, remembering only the attempts that are running. */
final class EventTally {
  private static final String OUR_COUNTERS = "Spillway";
  private static final int LONGEST_NAME = 300;

  private final History history;
  private final Map<TaskAttemptID, Long> starts = new HashMap<>();
  private long lastMapsEnd;

  EventTally(History history) {
    this.history = history;
    history.problem = Problems.Kind.UNFINISHED;
  }

  void add(HistoryEvent event) {
    switch (event.getEventType()) {
      case JOB_SUBMITTED:
        submit((JobSubmittedEvent) event);
        break;
      case JOB_INITED:
        JobInitedEvent job = (JobInitedEvent) event;
        history.isUber = job.getUberized();
        history.maps = job.getTotalMaps();
        history.reducers = job.getTotalReduces();
        break;
      case MAP_ATTEMPT_STARTED:
      case REDUCE_ATTEMPT_STARTED:
        TaskAttemptStartedEvent started = (TaskAttemptStartedEvent) event;
        starts.put(started.getTaskAttemptId(), started.getStartTime());
        break;
      case MAP_ATTEMPT_FINISHED:
        finishMap((MapAttemptFinishedEvent) event);
        break;
      case REDUCE_ATTEMPT_FINISHED:
        finishReducer((ReduceAttemptFinishedEvent) event);
        break;
      case MAP_ATTEMPT_FAILED:
      case MAP_ATTEMPT_KILLED:
      case REDUCE_ATTEMPT_FAILED:
      case REDUCE_ATTEMPT_KILLED:
        starts.remove(((TaskAttemptUnsuccessfulCompletionEvent) event).getTaskAttemptId());
        break;
      case JOB_FINISHED:
        finishJob((JobFinishedEvent) event);
        break;
      case JOB_FAILED:
      case JOB_ERROR:
        history.problem = Problems.Kind.FAILED;
        break;
      case JOB_KILLED:
        history.problem = Problems.Kind.KILLED;
        break;
      default:
        break;
    }
  }

  private void submit(JobSubmittedEvent job) {
    history.id = job.getJobId().toString();
    history.name = Words.shortened(job.getJobName(), LONGEST_NAME);
    history.user = Words.shortened(job.getUserName(), LONGEST_NAME).intern();
    history.submitTime = job.getSubmitTime();
  }

  private void finishMap(MapAttemptFinishedEvent map) {
    long end = map.getFinishTime();
    long start = startOf(map.getAttemptId(), end);
    history.mapMillis += end - start;
    // An attempt that never reported its sort has 0 here.
    if (map.getMapFinishTime() >= start) {
      history.mapSortMillis += Math.max(0, end - map.getMapFinishTime());
    }
    lastMapsEnd = Math.max(lastMapsEnd, end);
  }

  private void finishReducer(ReduceAttemptFinishedEvent reducer) {
    long end = reducer.getFinishTime();
    long start = startOf(reducer.getAttemptId(), end);
    history.reduceMillis += end - start;
    long merged = Math.min(end, reducer.getSortFinishTime());
    history.shuffleMillis += Math.max(0, merged - Math.max(start, lastMapsEnd));
  }

  /** An attempt whose start is unknown, or lies after its end, takes no time. */
  private long startOf(TaskAttemptID attempt, long end) {
    Long start = starts.remove(attempt);
    return start == null || start <= 0 ? end : Math.min(start, end);
  }

  private void finishJob(JobFinishedEvent job) {
    Counters counters = job.getTotalCounters();
    for (CounterGroup group : counters) {
      // The task's, the job's and the file systems' own groups are of other classes, and free.
      if (group.getUnderlyingGroup() instanceof AbstractCounterGroup
          && !group.getName().equals(OUR_COUNTERS)) {
        history.limitedCounters += group.size();
      }
    }
    history.inputRecords = counters.findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue();
    history.mapOutputRecords = counters.findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue();
    history.mapOutputBytes = counters.findCounter(TaskCounter.MAP_OUTPUT_BYTES).getValue();
    history.shuffledRecords = counters.findCounter(TaskCounter.REDUCE_INPUT_RECORDS).getValue();
    CounterGroup ours = counters.getGroup(OUR_COUNTERS);
    history.nativeMaps = ours.findCounter("NATIVE_TASKS").getValue();
    history.nativeReducers = ours.findCounter("NATIVE_REDUCES").getValue();
    history.fallbackMaps = ours.findCounter("FALLBACK_TASKS").getValue();
    history.fallbackReducers = ours.findCounter("FALLBACK_REDUCES").getValue();
    history.javaOrderMaps = ours.findCounter(TaskStatus.JAVA_ORDER_TASKS).getValue();
    history.finishTime = job.getFinishTime();
    history.problem = null;
  }
}
