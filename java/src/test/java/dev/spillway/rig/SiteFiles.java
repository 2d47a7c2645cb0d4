package dev.spillway.rig;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;

/** A configuration folder, as a node has on its class path. */
public final class SiteFiles {
  private SiteFiles() {}

  public static Path write(Path folder, Configuration site) throws IOException {
    Files.createDirectories(folder);
    for (String name : Arrays.asList("core", "hdfs", "yarn", "mapred")) {
      try (OutputStream out = Files.newOutputStream(folder.resolve(name + "-site.xml"))) {
        site.writeXml(out);
      }
    }
    return folder;
  }

  public static void writeForTez(Path folder, Configuration site) throws IOException {
    Files.createDirectories(folder);
    try (OutputStream out = Files.newOutputStream(folder.resolve("tez-site.xml"))) {
      site.writeXml(out);
    }
  }
}
