package dev.spillway.cli;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.RunJar;

/** The classes that the job's tasks have, for reading its output. */
final class JobClasses implements Closeable {
  final URLClassLoader loader;
  private final File unpacked = Files.createTempDirectory("spillway-lib-").toFile();

  JobClasses(File jar, List<JobRecord> jobs) throws IOException {
    RunJar.unJar(jar, unpacked, Pattern.compile("lib/.*"));
    List<URL> jars = new ArrayList<>(Collections.singleton(jar.toURI().toURL()));
    File[] bundled = new File(unpacked, "lib").listFiles();
    for (File library : bundled == null ? new File[0] : bundled) {
      jars.add(library.toURI().toURL());
    }
    for (JobRecord job : jobs) {
      for (String library : job.get(JobRecord.Note.JARS).split(",")) {
        if (library.startsWith("file:")) {
          jars.add(new URL(library));
        }
      }
    }
    // It prefers the job's jars to Hadoop's, which has an Avro of its own.
    loader =
        new ApplicationClassLoader(jars.toArray(new URL[0]), getClass().getClassLoader(), null);
  }

  @Override
  public void close() throws IOException {
    loader.close();
    FileUtil.fullyDelete(unpacked);
  }
}
