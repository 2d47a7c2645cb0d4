package dev.spillway;

import dev.spillway.internal.combine.JavaCombiner;
import dev.spillway.internal.compare.JavaOrder;
import dev.spillway.internal.filter.JavaCipher;
import dev.spillway.internal.filter.JavaCodec;
import dev.spillway.internal.filter.JavaFilter;
import dev.spillway.internal.plan.CipherPlan;
import dev.spillway.internal.plan.CodecPlan;
import dev.spillway.internal.plan.CombinerPlan;
import dev.spillway.internal.plan.TaskPlan;
import dev.spillway.internal.task.TaskContext;
import dev.spillway.internal.task.Ticker;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * What native code calls: {@code src/host.rs} gives each method's contract. A buffer argument is
 * native memory that is valid only during the call.
 */
final class TaskHost implements Ticker {
  final TaskTimes times = new TaskTimes();
  final Workers workers = new Workers();

  private final TaskPlan plan;
  private final TaskContext task;
  private final LocalFileSystem fileSystem;
  private final FileSystem.Statistics statistics;
  private final ReduceSpillPaths reduceSpills;
  private final Counter spilledRecords;
  private final Counter combineInput;
  private final Counter combineOutput;

  /** Null where native code does the work itself. */
  private final JavaCombiner<?, ?> combiner;

  private final JavaFilter codec;
  private final JavaFilter cipher;

  /** Made when it is first needed, since most tasks never compare in Java. */
  private JavaOrder order;

  private OrderChanges orderChanges;

  private final HeapLoan loan = new HeapLoan();
  private volatile boolean cancelled;
  private volatile boolean heedsInterrupts;
  private final AtomicInteger spillFiles = new AtomicInteger();
  private final AtomicLong bytesRead = new AtomicLong();
  private final AtomicLong bytesWritten = new AtomicLong();
  private Path output;

  // Hadoop has deprecated the only way to reach the statistics that tasks report.
  @SuppressWarnings("deprecation")
  TaskHost(TaskPlan plan, TaskContext task) throws IOException {
    this.plan = plan;
    this.task = task;
    fileSystem = FileSystem.getLocal(plan.job);
    statistics = FileSystem.getStatistics("file", fileSystem.getRaw().getClass());
    reduceSpills = new ReduceSpillPaths(task, fileSystem);
    spilledRecords = task.counter(TaskCounter.SPILLED_RECORDS);
    combineInput = task.counter(TaskCounter.COMBINE_INPUT_RECORDS);
    boolean combines = plan.combiner.kind != CombinerPlan.Kind.NONE;
    combineOutput = combines ? task.counter(TaskCounter.COMBINE_OUTPUT_RECORDS) : new Counter();
    combiner =
        plan.combiner.kind == CombinerPlan.Kind.JAVA
            ? new JavaCombiner<>(
                plan.job, plan.combiner, plan.types, plan.order, task, new Native.CombineCalls())
            : null;
    codec =
        task.isMap && plan.codec.kind == CodecPlan.Kind.JAVA
            ? JavaCodec.of(plan.codec.codecClass, plan.job)
            : null;
    cipher = task.isMap && plan.cipher == CipherPlan.JAVA ? JavaCipher.of(plan.job) : null;
  }

  void cancel() {
    cancelled = true;
  }

  /** Call it once, when the task has succeeded. */
  String summary() {
    return times.close(task, spillFiles.get());
  }

  /** As in stock, an interrupt that comes while records are collected ends no work but a wait. */
  void heedInterrupts() {
    heedsInterrupts = true;
  }

  @Override
  public void tick() throws IOException {
    if (cancelled || heedsInterrupts) {
      checkInterrupt();
    }
    task.reporter.progress();
  }

  byte[] lend(long headroom) {
    return loan.lend(headroom);
  }

  /** Two threads may ask, and Hadoop's allocator takes turns among the disks without a lock. */
  synchronized String spillPath(int number, long size) throws IOException {
    spillFiles.incrementAndGet();
    return task.isMap
        ? fileSystem.pathToFile(task.files.getSpillFileForWrite(number, size)).getPath()
        : reduceSpills.next(number, size);
  }

  synchronized String outputPath(boolean isIndex, long size) throws IOException {
    if (!isIndex) {
      output = task.files.getOutputFileForWrite(size);
      return fileSystem.pathToFile(output).getPath();
    }
    // Hadoop might choose another disk, but its local fetcher looks only beside the output.
    String name = task.files.getOutputIndexFileForWrite(size).getName();
    return fileSystem.pathToFile(new Path(output.getParent(), name)).getPath();
  }

  void startWorker(long worker) {
    workers.start(worker);
  }

  void report(
      long read,
      long written,
      long records,
      long summed,
      long sums,
      long sorting,
      long combining,
      long writing,
      long merging,
      float merged)
      throws IOException {
    times.add(sorting, combining, writing, merging);
    bytesRead.addAndGet(read);
    bytesWritten.addAndGet(written);
    if (!Workers.isCurrentThread()) {
      publishBytes();
    }
    // Several threads report, and a task's counters take no lock.
    synchronized (this) {
      spilledRecords.increment(records);
      if (summed > 0 || sums > 0) {
        combineInput.increment(summed);
        combineOutput.increment(sums);
      }
    }
    if (merged > 0) {
      task.sortPhase.set(merged);
    }
    tick();
  }

  /**
   * Only the task's own threads do this. Hadoop keeps statistics for each thread that has ever had
   * any, and sums them all twice for every record of a local file.
   */
  void publishBytes() {
    statistics.incrementBytesRead(bytesRead.getAndSet(0));
    statistics.incrementBytesWritten(bytesWritten.getAndSet(0));
  }

  void checkInterrupt() throws IOException {
    if (cancelled) {
      throw new IOException("Spillway: the task's native side is closed");
    }
    // Stock's merge on the reduce side never looks at the flag.
    if (task.isMap && Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("Spillway: the task was interrupted");
    }
  }

  private synchronized JavaOrder order() {
    if (order == null) {
      order = new JavaOrder(plan.order.comparator, this::tickWhileComparing, task.isMap);
    }
    return order;
  }

  /** The sample is sorted in {@code collect}, which in stock does not fail on an interrupt. */
  private void tickWhileComparing() throws IOException {
    if (Thread.currentThread().isInterrupted() && orderChanges().awaitsSample()) {
      task.reporter.progress();
    } else {
      tick();
    }
  }

  private synchronized OrderChanges orderChanges() {
    if (orderChanges == null) {
      orderChanges = new OrderChanges(plan, task);
    }
    return orderChanges;
  }

  void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer sorted) throws IOException {
    order().sort(keys, ends, sorted);
  }

  void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs) throws IOException {
    order().compareNeighbours(keys, ends, signs);
  }

  void beginMerge(int number, int runs) {
    order().beginMerge(number, runs);
  }

  int merge(ByteBuffer keys, ByteBuffer ends, ByteBuffer winners, int number, int run)
      throws IOException {
    return order().merge(number, run, keys, ends, winners);
  }

  int[] infer(ByteBuffer keys, ByteBuffer ends, ByteBuffer answers) throws IOException {
    return orderChanges().infer(keys, ends, answers);
  }

  void takeOver(ByteBuffer keys, ByteBuffer ends) {
    orderChanges().takeOver(keys, ends);
  }

  void combine(long stream) throws IOException {
    combiner.combine(stream);
  }

  byte[] beginFilter(boolean isCipher, long offset) throws IOException {
    return (isCipher ? cipher : codec).begin(offset);
  }

  byte[] writeFilter(boolean isCipher, ByteBuffer input) throws IOException {
    return (isCipher ? cipher : codec).write(input);
  }

  byte[] finishFilter(boolean isCipher) throws IOException {
    return (isCipher ? cipher : codec).finish();
  }
}
