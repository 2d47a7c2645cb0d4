package dev.spillway.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;

/** The settings that make Spillway the site's default, read from the manual. */
public final class SiteDefault {
  private SiteDefault() {}

  private static byte[] xml() throws IOException {
    Path page = Paths.get(System.getProperty("spillway.test.root"), "docs/rollout.md");
    String properties =
        new String(Files.readAllBytes(page), UTF_8).split("```xml")[1].split("```")[0];
    return ("<configuration>" + properties + "</configuration>").getBytes(UTF_8);
  }

  /** Returns the folder, which then holds a {@code mapred-site.xml}. */
  public static Path writeTo(Path folder) throws IOException {
    Files.write(Files.createDirectories(folder).resolve("mapred-site.xml"), xml());
    return folder;
  }

  /** As the manual says, it adds to the options that {@code site} has for its JVMs. */
  public static JobConf addTo(JobConf site) throws IOException {
    Configuration manual = new Configuration(false);
    manual.addResource(new ByteArrayInputStream(xml()));
    for (Map.Entry<String, String> setting : manual) {
      String name = setting.getKey();
      site.set(name, (name.endsWith("opts") ? site.get(name, "") + " " : "") + setting.getValue());
    }
    return site;
  }
}
