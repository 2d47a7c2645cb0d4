package dev.spillway.internal.engine;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.io.IOUtils;

/**
 * Loads the library from the jar. Each class loader unpacks a copy of its own, and deletes it once
 * loaded, so that no kill leaves one behind.
 */
public final class NativeLibrary {
  private static final String NAME = "libspillway-" + BuildStamp.VALUE + ".so";

  private static boolean loaded;

  private NativeLibrary() {}

  public static synchronized void load(String[] localDirectories) throws CannotRunNatively {
    if (!loaded) {
      loadFromFirstUsable(directories(localDirectories));
      loaded = true;
    }
    String stamp;
    try {
      stamp = Native.stamp();
    } catch (UnsatisfiedLinkError relocated) {
      throw new CannotRunNatively(
          "the native library has no methods for "
              + Native.class.getName()
              + "; do not relocate Spillway's package");
    }
    if (!stamp.equals(BuildStamp.VALUE)) {
      throw new CannotRunNatively(
          "the classes are version " + BuildStamp.VALUE + ", but the library is " + stamp);
    }
  }

  /** The temporary directory may be mounted noexec; a task has others. */
  private static List<String> directories(String[] localDirectories) {
    List<String> directories = new ArrayList<>();
    directories.add(System.getProperty("java.io.tmpdir"));
    directories.add(System.getProperty("user.dir"));
    Collections.addAll(directories, localDirectories);
    return directories;
  }

  private static void loadFromFirstUsable(List<String> directories) throws CannotRunNatively {
    List<String> failures = new ArrayList<>();
    for (String directory : directories) {
      try (InputStream library = open()) {
        unpackAndLoad(library, directory);
        return;
      } catch (IOException | UnsatisfiedLinkError | RuntimeException unusable) {
        // This class is newer than Java 8.
        if (unusable.getClass().getName().equals("java.lang.IllegalCallerException")) {
          throw new CannotRunNatively(
              "Java denies native access; add --enable-native-access=ALL-UNNAMED to"
                  + " mapreduce.map.java.opts and mapreduce.reduce.java.opts, or for Tez to"
                  + " tez.task.launch.cmd-opts ("
                  + unusable
                  + ")");
        }
        failures.add(directory + ": " + unusable);
      }
    }
    throw new CannotRunNatively("the native library does not load from any directory: " + failures);
  }

  private static InputStream open() throws CannotRunNatively {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
    String architecture = System.getProperty("os.arch").replace("amd64", "x86_64");
    String resource = "native/" + system + "-" + architecture + "/" + NAME;
    InputStream library = NativeLibrary.class.getResourceAsStream(resource);
    if (library == null) {
      throw new CannotRunNatively("the jar has no native library " + resource);
    }
    return library;
  }

  @SuppressWarnings("restricted")
  private static void unpackAndLoad(InputStream library, String parent) throws IOException {
    File directory = PrivateDirectory.createIn(parent);
    File copy = new File(directory, NAME);
    try {
      try (OutputStream out = new FileOutputStream(copy)) {
        IOUtils.copyBytes(library, out, 1 << 16);
      }
      System.load(copy.getPath());
    } finally {
      copy.delete();
      directory.delete();
    }
  }
}
