package dev.spillway.rig;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.YarnOutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.split.JobSplit;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** One map task without a job around it, in a folder of its own. */
public final class MapTaskRig implements AutoCloseable {
  public static final String SPILLWAY = "dev.spillway.SpillwayCollector";
  public static final String STOCK = "org.apache.hadoop.mapred.MapTask$MapOutputBuffer";

  public final JobConf job;
  public final Path folder;
  public final MapTask task;
  public final Task.TaskReporter reporter;
  public final Progress progress = new Progress();
  public final Progress sortPhase = new Progress();
  private final AtomicBoolean progressFlag;

  public MapTaskRig(JobConf settings) throws IOException {
    this(settings, 1);
  }

  public MapTaskRig(JobConf settings, int localDirs) throws IOException {
    job = new JobConf(settings);
    folder = Files.createTempDirectory("task");
    List<String> dirs = new ArrayList<>();
    for (int dir = 0; dir < localDirs; dir++) {
      dirs.add(Files.createDirectory(folder.resolve("local" + dir)).toString());
    }
    job.set(MRConfig.LOCAL_DIR, String.join(",", dirs));
    TaskAttemptID id = TaskAttemptID.forName("attempt_1_0001_m_000000_0");
    job.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    job.setIfUnset(MRConfig.TASK_LOCAL_OUTPUT_CLASS, YarnOutputFiles.class.getName());
    progress.addPhase("map");
    task = new MapTask("", id, 0, new JobSplit.TaskSplitIndex(), 1);
    task.setConf(job);
    // A real task has opened it long before it makes a collector.
    FileSystem.getLocal(job);
    reporter = newReporter(task, progress);
    progressFlag = (AtomicBoolean) read(Task.TaskReporter.class, "progressFlag", reporter);
    try {
      field(MapTask.class, "sortPhase").set(task, sortPhase);
    } catch (ReflectiveOperationException changed) {
      throw new IOException(changed);
    }
  }

  static Task.TaskReporter newReporter(Task task, Progress progress) throws IOException {
    try {
      // It is not public in Hadoop 2.
      Constructor<?> newReporter = Task.TaskReporter.class.getDeclaredConstructors()[0];
      newReporter.setAccessible(true);
      return (Task.TaskReporter) newReporter.newInstance(task, progress, null);
    } catch (ReflectiveOperationException changed) {
      throw new IOException(changed);
    }
  }

  static Object read(Class<?> owner, String name, Object object) throws IOException {
    try {
      return field(owner, name).get(object);
    } catch (ReflectiveOperationException changed) {
      throw new IOException(changed);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  public MapOutputCollector.Context context() {
    return new MapOutputCollector.Context(task, job, reporter);
  }

  @SuppressWarnings("unchecked")
  public MapOutputCollector<Object, Object> open(String collectorClass)
      throws IOException, ClassNotFoundException {
    MapOutputCollector<Object, Object> collector =
        (MapOutputCollector<Object, Object>)
            ReflectionUtils.newInstance(job.getClassByName(collectorClass), job);
    collector.init(context());
    return collector;
  }

  /** Takes a collector through its life. As in a real task, it is closed unless flush throws. */
  public void run(String collectorClass, Feed feed)
      throws IOException, ClassNotFoundException, InterruptedException {
    MapOutputCollector<Object, Object> collector = open(collectorClass);
    try {
      feed.into(collector);
    } catch (IOException | RuntimeException | Error failure) {
      collector.close();
      throw failure;
    }
    collector.flush();
    collector.close();
  }

  /** Whether the task has reported progress since the last call. */
  public boolean takeProgressFlag() {
    return progressFlag.getAndSet(false);
  }

  public long counter(TaskCounter name) {
    return reporter.getCounter(name).getValue();
  }

  public long spillwayCounter(String name) {
    return reporter.getCounter("Spillway", name).getValue();
  }

  public File outputFile() throws IOException {
    return new File(task.getMapOutputFile().getOutputFile().toUri().getPath());
  }

  public File indexFile() throws IOException {
    return new File(task.getMapOutputFile().getOutputIndexFile().toUri().getPath());
  }

  public List<Path> files() throws IOException {
    return filesIn(folder);
  }

  static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().collect(Collectors.toList());
    }
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(folder.toFile());
  }
}
