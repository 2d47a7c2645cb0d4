package dev.spillway.internal.probe;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What one task found on its node. Each writes a file, so a job that is killed loses none. */
public final class NodeFacts {
  /** Each is empty if there is none. */
  public enum Fact {
    /** As YARN names it: the host and the node manager's port. */
    NODE,
    VERSION,
    /** Why a task could not run natively. */
    PROBLEM,
    /** Spillway's jar on the node's own class path. */
    INSTALLED_JAR,
    JAVA,
    GARBAGE_COLLECTORS,
    MEMORY
  }

  private static final String DRAFT = "_";

  private final Properties values = new Properties();

  public String get(Fact fact) {
    return values.getProperty(fact.name(), "");
  }

  void set(Fact fact, String text) {
    values.setProperty(fact.name(), text);
  }

  public boolean hasProblem() {
    return !get(Fact.PROBLEM).isEmpty();
  }

  void write(Path folder, String name, Configuration conf) throws IOException {
    FileSystem files = folder.getFileSystem(conf);
    Path draft = new Path(folder, DRAFT + name);
    try (OutputStream out = files.create(draft)) {
      values.store(out, null);
    }
    if (!files.rename(draft, new Path(folder, name))) {
      throw new IOException("cannot rename " + draft);
    }
  }

  public static List<NodeFacts> readAll(Path folder, Configuration conf) throws IOException {
    FileSystem files = folder.getFileSystem(conf);
    List<NodeFacts> all = new ArrayList<>();
    for (FileStatus file : files.listStatus(folder, path -> !path.getName().startsWith(DRAFT))) {
      NodeFacts facts = new NodeFacts();
      try (InputStream in = files.open(file.getPath())) {
        facts.values.load(in);
      }
      all.add(facts);
    }
    return all;
  }
}
