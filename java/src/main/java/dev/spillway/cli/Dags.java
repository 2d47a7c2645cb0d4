package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The DAGs that the program submits from this JVM, and the folders in which their application
 * masters find Spillway's jar and leave their records. This class loads without Tez.
 */
final class Dags {
  /** Tez keeps the last of the files that share a name, so this replaces a site's copy. */
  static final String JAR = "spillway.jar";

  /** What to add when the program seems to have submitted nothing. */
  static final String WHY_UNSEEN =
      " A DAG goes unseen if tez.java.opts.checker.class is set, if tez.java.opts.checker.enabled"
          + " is false, or if HADOOP_CLASSPATH lacks Tez's jars. Hive needs Spillway's there too.";

  private static volatile Dags installed;

  final Sides sides;

  private final String name = "spillway-dags-" + UUID.randomUUID();
  private final Map<Path, FileSystem> folders = new HashMap<>();

  Dags(Sides sides) {
    this.sides = sides;
  }

  /** Adds the setting that has Tez's clients load a {@link TezInterceptor}. */
  void install() {
    if (TezPlugIns.isTezPresent()) {
      installed = this;
      Configuration.addDefaultResource("dev/spillway/cli/tez-interceptor.xml");
    }
  }

  /** Null unless this JVM is that of {@code run} or {@code compare}. */
  static Dags ofThisJvm() {
    return installed;
  }

  synchronized Path localFolder(Configuration client) throws IOException {
    Path temporary = new Path(System.getProperty("java.io.tmpdir"), name);
    Path folder = FileSystem.getLocal(client).makeQualified(temporary);
    make(folder, client);
    return folder;
  }

  /**
   * The containers have a token for the file system of {@code staging}. That folder itself will not
   * do, since Hive and Pig delete theirs.
   */
  synchronized Path clusterFolder(Path staging, Configuration client) throws IOException {
    Path folder = staging.getFileSystem(client).makeQualified(new Path("/tmp", name));
    make(folder, client);
    Path jar = new Path(folder, JAR);
    if (!folders.get(folder).exists(jar)) {
      folders.get(folder).copyFromLocalFile(new Path(SpillwayJar.file().toURI()), jar);
    }
    return folder;
  }

  private void make(Path folder, Configuration client) throws IOException {
    if (!folders.containsKey(folder)) {
      // It is needed while the JVM ends, when the files behind the client's settings may be gone.
      Configuration lasting = new Configuration(false);
      lasting.setClassLoader(client.getClassLoader());
      client.forEach(setting -> lasting.set(setting.getKey(), setting.getValue()));
      lasting.setBoolean(CommonConfigurationKeysPublic.FS_AUTOMATIC_CLOSE_KEY, false);
      FileSystem files = FileSystem.newInstance(folder.toUri(), lasting);
      if (!files.mkdirs(folder, new FsPermission("700"))) {
        throw new IOException("cannot make the folder " + folder);
      }
      folders.put(folder, files);
    }
  }

  /** Returns each DAG as it stands, and deletes the folders that no container will need. */
  synchronized List<JobRecord> collect() {
    List<JobRecord> dags = new ArrayList<>();
    folders.forEach(
        (folder, files) -> {
          try {
            List<JobRecord> found = read(folder, files);
            dags.addAll(found);
            if (found.stream().noneMatch(JobRecord::mayRunOnCluster)) {
              files.delete(folder, true);
            } else {
              Terminal.error("left behind, for a DAG that may still be running: " + folder);
            }
          } catch (IOException failure) {
            Terminal.error("cannot read and delete " + folder + ": " + failure);
          }
        });
    folders.clear();
    dags.sort(Comparator.comparing(dag -> dag.get(Field.NUMBER)));
    return dags;
  }

  private static List<JobRecord> read(Path folder, FileSystem files) throws IOException {
    List<JobRecord> dags = new ArrayList<>();
    for (FileStatus file : files.listStatus(folder)) {
      if (file.getPath().getName().startsWith(JobRecord.DAG_PREFIX)) {
        try (InputStream in = files.open(file.getPath())) {
          JobRecord dag = JobRecord.read(in);
          // The file is empty while it is being written.
          dag.set(JobRecord.Note.ID, file.getPath().getName());
          dags.add(dag);
        }
      }
    }
    return dags;
  }
}
