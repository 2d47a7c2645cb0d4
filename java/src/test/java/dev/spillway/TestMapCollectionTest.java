package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.SiteFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's own test of its collector, with Spillway as the site's. */
class TestMapCollectionTest {
  @Test
  void passesWithoutFallback(@TempDir Path folder) throws Exception {
    Configuration site = new Configuration(false);
    site.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapTaskRig.SPILLWAY);
    site.setBoolean("spillway.fallback", false);
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.prependToClassPath(SiteFiles.write(folder.resolve("conf"), site));
    assertContains(
        jvm.run("org.junit.runner.JUnitCore", "org.apache.hadoop.mapreduce.TestMapCollection"),
        "OK (");
    String log = new String(Files.readAllBytes(folder.resolve("hadoop.log")), UTF_8);
    assertContains(log, "Spillway collected");
    assertFalse(log.contains("MapOutputBuffer"));
  }
}
