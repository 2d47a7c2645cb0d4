package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Collections;

/** The jar that this command runs from. */
final class SpillwayJar {
  private static final ClassLoader LOADER = SpillwayJar.class.getClassLoader();
  private static final String MEMBER = SpillwayJar.class.getName().replace('.', '/') + ".class";

  private SpillwayJar() {}

  /** Hadoop's {@code ClassUtil.findContainingJar} would take a + in the path for a space. */
  static File file() {
    try {
      // Under hadoop jar, an unpacked copy comes first.
      for (URL copy : Collections.list(LOADER.getResources(MEMBER))) {
        if (copy.getProtocol().equals("jar")) {
          return new File(((JarURLConnection) copy.openConnection()).getJarFileURL().toURI());
        }
      }
    } catch (IOException | URISyntaxException unusable) {
      throw new IllegalStateException("cannot find Spillway's jar", unusable);
    }
    throw new IllegalStateException("Spillway's classes are not in a jar");
  }
}
