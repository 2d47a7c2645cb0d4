package dev.spillway.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;

/** The outputs of a job's maps, of one partition each, in a folder of their own. */
public final class MapOutputs implements AutoCloseable {
  public final JobConf job;
  public final Path folder;

  /** Each map's {@code file.out}. Maps may share one. */
  public final List<Path> files = new ArrayList<>();

  public MapOutputs(JobConf job) throws IOException {
    this(job, Files.createTempDirectory("maps"));
  }

  /** Takes the outputs that {@code folder} has already. */
  public MapOutputs(JobConf job, Path folder) {
    this.job = job;
    this.folder = folder;
    job.setNumReduceTasks(1);
    while (Files.exists(next())) {
      files.add(next());
    }
  }

  private Path next() {
    return folder.resolve(files.size() + ".out");
  }

  public MapOutputs add(String collectorClass, Feed feed) throws Exception {
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(collectorClass, feed);
      take(rig);
    }
    return this;
  }

  /** Takes the output of a task that has been flushed. */
  public void take(MapTaskRig rig) throws IOException {
    Path file = next();
    Files.move(rig.indexFile().toPath(), indexOf(file));
    Files.move(rig.outputFile().toPath(), file);
    files.add(file);
  }

  /** Adds maps whose seeded records Spillway's collector and stock's sort in turn. */
  public MapOutputs add(int maps, int records, Function<Random, Object> keys) throws Exception {
    for (int map = 0; map < maps; map++) {
      add(map % 2 == 0 ? MapTaskRig.SPILLWAY : MapTaskRig.STOCK, Feed.of(records + map, 1, keys));
    }
    return this;
  }

  /** Adds a map whose records stay in the order of their collection, without a codec. */
  public MapOutputs addUnsorted(Feed feed) throws Exception {
    Path file = next();
    FSDataOutputStream out = new FSDataOutputStream(Files.newOutputStream(file), null);
    IFile.Writer<?, ?> writer =
        new IFile.Writer<>(job, out, Text.class, Text.class, null, null, true);
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    for (Row row : Row.collect(job, feed)) {
      key.reset(row.key, row.key.length);
      value.reset(row.value, row.value.length);
      writer.append(key, value);
    }
    writer.close();
    SpillRecord index = new SpillRecord(1);
    index.putIndex(new IndexRecord(0, writer.getRawLength(), writer.getCompressedLength()), 0);
    index.writeToFile(new org.apache.hadoop.fs.Path(indexOf(file).toString()), job);
    files.add(file);
    return this;
  }

  /** Adds maps that share the outputs there are, up to {@code maps} in all. */
  public MapOutputs repeatUpTo(int maps) {
    for (int map = 0; files.size() < maps; map++) {
      files.add(files.get(map));
    }
    return this;
  }

  static Path indexOf(Path file) {
    return file.resolveSibling(file.getFileName() + ".index");
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(folder.toFile());
  }
}
