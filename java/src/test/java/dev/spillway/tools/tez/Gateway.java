package dev.spillway.tools.tez;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Jars;
import dev.spillway.rig.SiteFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/**
 * The machine from which a user submits: site files, and a JVM without Spillway on its class path,
 * so that only the settings can bring it.
 */
final class Gateway {
  final Configuration conf;
  final ChildJvm jvm = ChildJvm.shortLived(Files.createTempDirectory("gateway"));
  final Path site = jvm.folder.resolve("site");

  Gateway(Configuration conf) throws IOException {
    this.conf = conf;
    SiteFiles.write(site, conf);
    writeSite("tez-site.xml", conf);
    jvm.classPath = Jars.classPathWithoutSpillway();
    jvm.prependToClassPath(site);
    // Hive looks for this file, even where it starts no process.
    Files.createFile(Files.createDirectory(jvm.folder.resolve("bin")).resolve("hadoop"));
    jvm.builder.environment().put("HADOOP_HOME", jvm.folder.toString());
  }

  void writeSite(String name, Configuration settings) throws IOException {
    try (OutputStream out = Files.newOutputStream(site.resolve(name))) {
      settings.writeXml(out);
    }
  }

  void run(String mainClass, String... arguments) throws IOException, InterruptedException {
    String printed = jvm.run(mainClass, arguments);
    assertEquals(0, jvm.exitCode, printed);
  }
}
