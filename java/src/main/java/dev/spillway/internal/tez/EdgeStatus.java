package dev.spillway.internal.tez;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.BuildStamp;
import dev.spillway.internal.engine.CannotRunNatively;
import dev.spillway.internal.engine.TaskStatus;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.runtime.api.InputContext;
import org.apache.tez.runtime.api.OutputContext;
import org.apache.tez.runtime.api.TaskContext;
import org.apache.tez.runtime.api.TaskFailureType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The progress, the counters and the log of one end of an edge. */
final class EdgeStatus implements TaskStatus {
  final TaskContext context;
  final Settings settings;

  /** The bytes of all files that native code has written. */
  final AtomicLong written = new AtomicLong();

  /** How much of the last merge has been read from disk, from 0 to 1. */
  volatile float merged;

  private final String name;

  EdgeStatus(TaskContext context, Configuration conf) throws IOException {
    this.context = context;
    settings = new Settings(conf);
    name =
        Settings.oneLine(
            isMap()
                ? "output to " + ((OutputContext) context).getDestinationVertexName()
                : "input from " + ((InputContext) context).getSourceVertexName());
  }

  /** Tells that it runs natively. */
  void announce(String plan) {
    count(isMap() ? "NATIVE_TASKS" : "NATIVE_REDUCES");
    log().info("Spillway {}, {}: {}", BuildStamp.RELEASE, name, plan);
  }

  /** Tells that it stays on stock, or throws if the job forbids that. */
  void fallBack(CannotRunNatively reason) throws IOException {
    log().warn("Spillway {}: {}", BuildStamp.RELEASE, reason.announce(settings, name));
    count(isMap() ? "FALLBACK_TASKS" : "FALLBACK_REDUCES");
  }

  void summarize(String summary) {
    log().info("Spillway has finished the {}: {}", name, summary);
  }

  TezCounter counter(TaskCounter counter) {
    return context.getCounters().findCounter(counter);
  }

  @Override
  public boolean isMap() {
    return context instanceof OutputContext;
  }

  @Override
  public Logger log() {
    return LoggerFactory.getLogger("dev.spillway.SpillwayTez" + (isMap() ? "Output" : "Input"));
  }

  @Override
  public void progress() {
    context.notifyProgress();
  }

  @Override
  public void fail(Throwable failure) {
    context.reportFailure(TaskFailureType.NON_FATAL, failure, "Spillway's merge has failed");
  }

  @Override
  public void countRecords(long spilled, long summed, long sums) {
    counter(TaskCounter.SPILLED_RECORDS).increment(spilled);
  }

  @Override
  public void countBytes(long read, long written) {
    counter(TaskCounter.ADDITIONAL_SPILLS_BYTES_READ).increment(read);
    this.written.addAndGet(written);
  }

  @Override
  public void setMerged(float share) {
    merged = share;
  }

  @Override
  public void count(String counter) {
    if (settings.counters) {
      context.getCounters().findCounter(COUNTER_GROUP, counter).increment(1);
    }
  }

  @Override
  public void countDetail(String counter, long amount) {
    if (settings.allCounters) {
      context.getCounters().findCounter(COUNTER_GROUP, counter).increment(amount);
    }
  }
}
