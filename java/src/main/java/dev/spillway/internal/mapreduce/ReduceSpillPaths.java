package dev.spillway.internal.mapreduce;

import java.io.IOException;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;

/**
 * Places a reducer's spills. Hadoop's allocator takes about as long as fetching a megabyte, so each
 * request is for the room of several. It takes no lock of its own.
 */
final class ReduceSpillPaths {
  private static final long MOST_AHEAD = 128 << 20;

  private final TaskContext task;
  private final LocalFileSystem fileSystem;

  /** The path that the last request gave, and what is left of its room. */
  private String granted;

  private long room;

  /** The size of all spills so far. No request reaches further ahead than that. */
  private long placed;

  ReduceSpillPaths(TaskContext task, LocalFileSystem fileSystem) {
    this.task = task;
    this.fileSystem = fileSystem;
  }

  String next(int number, long size) throws IOException {
    if (granted == null || size > room) {
      try {
        request(number, Math.max(size, Math.min(placed, MOST_AHEAD)));
      } catch (DiskErrorException tooMuch) {
        request(number, size);
      }
    }
    room -= size;
    placed += size;
    return granted + "-" + number;
  }

  /** In uber mode, the maps' outputs have the names that Hadoop offers here. */
  private void request(int number, long size) throws IOException {
    TaskID map = new TaskID(task.id.getJobID(), TaskType.MAP, number);
    Path path = task.files.getInputFileForWrite(map, size).suffix("." + task.id + ".spill");
    granted = fileSystem.pathToFile(path).getPath();
    room = size;
  }
}
