package dev.spillway.cli;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** What the child JVM tells its parent about one job, through a file that it replaces whole. */
final class JobRecord {
  enum Field {
    MAPS,
    REDUCES,
    MAP_ONLY,
    MAP_PERCENT,
    REDUCE_PERCENT,
    SUCCEEDED,
    JOB_MILLIS,
    MAP_MILLIS,
    REDUCE_MILLIS,
    CPU_MILLIS,
    SPILLED_RECORDS,
    NATIVE_TASKS,
    FALLBACK_TASKS,
    NATIVE_REDUCES,
    FALLBACK_REDUCES,
    JAVA_ORDER_TASKS
  }

  private final ByteBuffer values;

  JobRecord() {
    this(new byte[Long.BYTES * Field.values().length]);
  }

  private JobRecord(byte[] bytes) {
    values = ByteBuffer.wrap(bytes);
  }

  long get(Field field) {
    return values.getLong(Long.BYTES * field.ordinal());
  }

  void set(Field field, long value) {
    values.putLong(Long.BYTES * field.ordinal(), value);
  }

  /** Jobs are numbered from 0, in the order of their submission. */
  void write(Path folder, int number) throws IOException {
    Path draft = Files.write(folder.resolve("draft-" + number), values.array());
    Files.move(draft, folder.resolve("job-" + number), StandardCopyOption.ATOMIC_MOVE);
  }

  static List<JobRecord> readAll(Path folder) throws IOException {
    List<JobRecord> jobs = new ArrayList<>();
    while (Files.exists(folder.resolve("job-" + jobs.size()))) {
      jobs.add(new JobRecord(Files.readAllBytes(folder.resolve("job-" + jobs.size()))));
    }
    return jobs;
  }
}
