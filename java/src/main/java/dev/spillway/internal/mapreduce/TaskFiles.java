package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.Disks;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Places a task's files. Hadoop's allocator takes turns among the disks without a lock. */
final class TaskFiles implements Disks {
  private final TaskContext task;
  private final LocalFileSystem fileSystem;
  private final ReduceSpillPaths reduceSpills;
  private int spills;
  private Path output;

  TaskFiles(TaskContext task, Configuration conf) throws IOException {
    this.task = task;
    fileSystem = FileSystem.getLocal(conf);
    reduceSpills = task.isMap() ? null : new ReduceSpillPaths(task, fileSystem);
  }

  @Override
  public synchronized String spillPath(int number, long size) throws IOException {
    spills++;
    return task.isMap()
        ? local(task.files.getSpillFileForWrite(number, size))
        : reduceSpills.next(number, size);
  }

  @Override
  public synchronized String outputPath(boolean isIndex, long size) throws IOException {
    if (!isIndex) {
      output = task.files.getOutputFileForWrite(size);
      return local(output);
    }
    // Hadoop might choose another disk, but its local fetcher looks only beside the output.
    String name = task.files.getOutputIndexFileForWrite(size).getName();
    return local(new Path(output.getParent(), name));
  }

  @Override
  public synchronized int spills() {
    return spills;
  }

  private String local(Path path) {
    return fileSystem.pathToFile(path).getPath();
  }
}
