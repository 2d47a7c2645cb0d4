package dev.spillway.rig;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapred.YarnOutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** One reduce task's shuffle without a job around it, with Hadoop's own fetchers. */
public final class ReduceTaskRig implements AutoCloseable {
  public static final String SPILLWAY = "dev.spillway.SpillwayShuffle";
  public static final String STOCK = "org.apache.hadoop.mapreduce.task.reduce.Shuffle";

  /** With this setting, no segment is held in memory. */
  public static final String[] ALL_TO_DISK = {MRJobConfig.SHUFFLE_MEMORY_LIMIT_PERCENT, "0"};

  private static final AtomicInteger ATTEMPTS = new AtomicInteger();

  public final JobConf job;
  public final Path folder;
  public final Progress progress = new Progress();

  /** Those that the task has told its application master of. */
  public final List<TaskAttemptID> blamedMaps = new CopyOnWriteArrayList<>();

  /** With a server, the HTTP fetchers run instead of the local one. */
  public ShuffleServer server;

  public ShuffleConsumerPlugin<Object, Object> plugin;

  private final MapOutputs maps;
  private final ReduceTask task;
  private final Task.TaskReporter reporter;
  private final TaskStatus status;

  public ReduceTaskRig(MapOutputs maps, String... settings) throws IOException {
    this.maps = maps;
    job = new JobConf(maps.job);
    folder = Files.createTempDirectory("reduce");
    // Hadoop's metrics want each attempt in a JVM to have its own name.
    TaskAttemptID id =
        TaskAttemptID.forName("attempt_1_0001_r_000000_" + ATTEMPTS.getAndIncrement());
    job.set(MRConfig.LOCAL_DIR, folder.toString());
    job.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    job.set(MRConfig.TASK_LOCAL_OUTPUT_CLASS, YarnOutputFiles.class.getName());
    job.setNumMapTasks(maps.files.size());
    job.setUseNewReducer(true);
    job.setLong(MRJobConfig.MAX_SHUFFLE_FETCH_RETRY_DELAY, 10);
    for (int at = 0; at < settings.length; at += 2) {
      job.set(settings[at], settings[at + 1]);
    }
    progress.addPhase("reduce");
    task = new ReduceTask("", id, 0, maps.files.size(), 1);
    task.setConf(job);
    task.setShuffleSecret(ShuffleServer.SECRET);
    // A real task has opened it long before it shuffles.
    FileSystem.getLocal(job);
    reporter = MapTaskRig.newReporter(task, progress);
    status = (TaskStatus) MapTaskRig.read(Task.class, "taskStatus", task);
  }

  public static TaskAttemptID mapAttempt(int map, int attempt) {
    return new TaskAttemptID("1", 1, TaskType.MAP, map, attempt);
  }

  /** Initializes the plug-in and runs its shuffle. */
  public RawKeyValueIterator shuffle(String pluginClass) throws Exception {
    return shuffle(pluginClass, newContext());
  }

  @SuppressWarnings("unchecked")
  public RawKeyValueIterator shuffle(
      String pluginClass, ShuffleConsumerPlugin.Context<Object, Object> context) throws Exception {
    plugin =
        (ShuffleConsumerPlugin<Object, Object>)
            ReflectionUtils.newInstance(job.getClassByName(pluginClass), job);
    plugin.init(context);
    try {
      return plugin.run();
    } finally {
      noteBlame();
    }
  }

  public ShuffleConsumerPlugin.Context<Object, Object> newContext() throws IOException {
    CompressionCodec codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    Counter combined = reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    return new ShuffleConsumerPlugin.Context<>(
        task.getTaskID(),
        job,
        FileSystem.getLocal(job),
        umbilical(),
        new LocalDirAllocator(MRConfig.LOCAL_DIR),
        reporter,
        codec,
        job.getCombinerClass(),
        new Task.CombineOutputCollector<>(combined, reporter, job),
        reporter.getCounter(TaskCounter.SPILLED_RECORDS),
        reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS),
        reporter.getCounter(TaskCounter.SHUFFLED_MAPS),
        reporter.getCounter(TaskCounter.REDUCE_SHUFFLE_BYTES),
        reporter.getCounter(TaskCounter.FAILED_SHUFFLE),
        reporter.getCounter(TaskCounter.MERGED_MAP_OUTPUTS),
        status,
        new Progress(),
        new Progress(),
        task,
        task.getMapOutputFile(),
        server == null ? localFiles() : null);
  }

  private void noteBlame() {
    blamedMaps.addAll(status.getFetchFailedMaps());
  }

  private Map<TaskAttemptID, MapOutputFile> localFiles() {
    Map<TaskAttemptID, MapOutputFile> files = new HashMap<>();
    Map<Path, MapOutputFile> shared = new HashMap<>();
    for (Path file : maps.files) {
      files.put(mapAttempt(files.size(), 0), shared.computeIfAbsent(file, LocalOutput::new));
    }
    return files;
  }

  private static final class LocalOutput extends MROutputFiles {
    private final Path file;

    LocalOutput(Path file) {
      this.file = file;
    }

    @Override
    public org.apache.hadoop.fs.Path getOutputFile() {
      return new org.apache.hadoop.fs.Path(file.toString());
    }
  }

  private TaskUmbilicalProtocol umbilical() {
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TaskUmbilicalProtocol.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("getMapCompletionEvents")) {
                TaskCompletionEvent[] events =
                    server == null
                        ? new TaskCompletionEvent[0]
                        : server.events((int) arguments[1], (int) arguments[2]);
                return new MapTaskCompletionEventsUpdate(events, false);
              }
              noteBlame();
              // Hadoop 2 answers a status update with a boolean, and Hadoop 3 with an object.
              if (method.getReturnType() == boolean.class) {
                return true;
              }
              Object feedback = method.getReturnType().getConstructor().newInstance();
              method
                  .getReturnType()
                  .getMethod("setTaskFound", boolean.class)
                  .invoke(feedback, true);
              return feedback;
            });
  }

  /**
   * Shuffles, reads all records and closes the plug-in. Spillway must run natively and leave no
   * file.
   */
  public List<Row> run(String pluginClass) throws Exception {
    List<Row> rows = new ArrayList<>();
    for (RawKeyValueIterator records = shuffle(pluginClass); records.next(); ) {
      rows.add(new Row(0, Outcome.copy(records.getKey()), Outcome.copy(records.getValue())));
    }
    plugin.close();
    if (pluginClass.equals(SPILLWAY)) {
      assertEquals(1, spillwayCounter("NATIVE_REDUCES"));
      assertEquals(0, spillwayCounter("FALLBACK_REDUCES"));
      assertEquals(Collections.emptyList(), files());
    }
    return rows;
  }

  public long counter(TaskCounter name) {
    return reporter.getCounter(name).getValue();
  }

  public long spillwayCounter(String name) {
    return reporter.getCounter("Spillway", name).getValue();
  }

  public List<Path> files() throws IOException {
    return MapTaskRig.filesIn(folder);
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
    FileUtil.fullyDelete(folder.toFile());
  }
}
