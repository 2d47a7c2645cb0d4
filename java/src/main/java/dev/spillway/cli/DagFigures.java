package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.EntityDescriptor;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.app.dag.DAGState;
import org.apache.tez.dag.app.dag.Task;
import org.apache.tez.dag.app.dag.Vertex;
import org.apache.tez.dag.app.dag.impl.Edge;
import org.apache.tez.dag.history.events.DAGFinishedEvent;

/** Puts a finished DAG's figures in the terms of a job. */
final class DagFigures {
  /** The ends of a sorted edge, on stock and with Spillway. */
  private static final Pattern SORTED =
      Pattern.compile(
          ".*\\.(OrderedPartitionedKVOutput|OrderedGrouped(KVInput|InputLegacy)|SpillwayTez(Output|Input))");

  private DagFigures() {}

  static void note(DAG dag, DAGFinishedEvent end, JobRecord record) {
    boolean sorts = false;
    for (Vertex vertex : dag.getVertices().values()) {
      long outputs = sorted(vertex.getOutputVertices(), EdgeProperty::getEdgeSource);
      long inputs = sorted(vertex.getInputVertices(), EdgeProperty::getEdgeDestination);
      long tasks = Math.max(0, vertex.getTotalTasks());
      add(record, Field.MAPS, tasks * outputs);
      add(record, Field.REDUCES, tasks * inputs);
      sorts |= outputs + inputs > 0;
      add(record, inputs == 0 ? Field.MAP_MILLIS : Field.REDUCE_MILLIS, taskMillis(vertex));
    }
    if (!sorts) {
      record.set(Field.MAP_ONLY, 1);
      record.set(JobRecord.Note.OWN_PLUG_INS, "");
    }
    // Tez gives none for a DAG that has exceeded its limit of counters.
    if (end.getTezCounters() != null) {
      note(end.getTezCounters(), record);
    }
    record.set(Field.JOB_MILLIS, end.getFinishTime() - end.getStartTime());
    record.set(Field.SUCCEEDED, end.getState() == DAGState.SUCCEEDED ? 1 : 0);
    record.set(Field.ENDED, 1);
  }

  private static void note(TezCounters counters, JobRecord record) {
    record.set(Field.CPU_MILLIS, value(counters, TaskCounter.CPU_MILLISECONDS));
    record.set(Field.SPILLED_RECORDS, value(counters, TaskCounter.SPILLED_RECORDS));
    record.set(Field.SHUFFLE_BYTES, value(counters, TaskCounter.SHUFFLE_BYTES));
    record.set(Field.MAP_OUTPUT_BYTES, value(counters, TaskCounter.OUTPUT_BYTES));
    record.set(Field.MAP_OUTPUT_RECORDS, value(counters, TaskCounter.OUTPUT_RECORDS));
    record.set(Field.REDUCE_INPUT_GROUPS, value(counters, TaskCounter.REDUCE_INPUT_GROUPS));
    for (Field own : EnumSet.range(Field.NATIVE_TASKS, Field.JAVA_ORDER_TASKS)) {
      record.set(own, value(counters, "Spillway", own.name()));
    }
  }

  /** Nothing is sorted for a vertex that has no task, or comes from one. */
  private static long sorted(
      Map<Vertex, Edge> edges, Function<EdgeProperty, EntityDescriptor<?>> end) {
    return edges.entrySet().stream()
        .filter(edge -> edge.getKey().getTotalTasks() > 0)
        .map(edge -> end.apply(edge.getValue().getEdgeProperty()).getClassName())
        .filter(name -> SORTED.matcher(name).matches())
        .count();
  }

  private static long taskMillis(Vertex vertex) {
    return vertex.getTasks().values().stream()
        .map(Task::getSuccessfulAttempt)
        .filter(Objects::nonNull)
        .mapToLong(attempt -> attempt.getFinishTime() - attempt.getLaunchTime())
        .sum();
  }

  private static void add(JobRecord record, Field field, long amount) {
    record.set(field, record.get(field) + amount);
  }

  private static long value(TezCounters counters, TaskCounter key) {
    return value(counters, TaskCounter.class.getName(), key.name());
  }

  /** Looks through them, since asking for a counter adds it, and the DAG may be at its limit. */
  private static long value(TezCounters counters, String groupName, String name) {
    for (CounterGroup group : counters) {
      for (TezCounter counter : group) {
        if (group.getName().equals(groupName) && counter.getName().equals(name)) {
          return counter.getValue();
        }
      }
    }
    return 0;
  }
}
