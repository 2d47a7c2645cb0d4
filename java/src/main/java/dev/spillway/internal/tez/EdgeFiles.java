package dev.spillway.internal.tez;

import dev.spillway.internal.engine.Disks;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.tez.runtime.library.common.task.local.output.TezTaskOutput;

/** Places the files of one end of an edge. */
final class EdgeFiles implements Disks {
  /**
   * Spills are named like fetched segments, which need no folder, of a source that is not there.
   */
  private static final int NO_SOURCE = -1;

  final LocalFileSystem fileSystem;

  /** Both null until the output has begun. */
  Path output;

  Path index;

  private final TezTaskOutput places;
  private int spills;

  EdgeFiles(TezTaskOutput places, Configuration conf) throws IOException {
    this.places = places;
    fileSystem = FileSystem.getLocal(conf);
  }

  @Override
  public synchronized String spillPath(int number, long size) throws IOException {
    spills++;
    return local(places.getInputFileForWrite(NO_SOURCE, number, size)).getPath();
  }

  @Override
  public synchronized String outputPath(boolean isIndex, long size) throws IOException {
    if (isIndex) {
      index = places.getOutputIndexFileForWrite(size);
    } else {
      output = places.getOutputFileForWrite(size);
    }
    return local(isIndex ? index : output).getPath();
  }

  @Override
  public synchronized int spills() {
    return spills;
  }

  File local(Path path) {
    return fileSystem.pathToFile(path);
  }
}
