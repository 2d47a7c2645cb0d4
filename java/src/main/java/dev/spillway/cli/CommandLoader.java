package dev.spillway.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;

/** What a command adds to the program's class path: Spillway, and the options' settings. */
final class CommandLoader extends URLClassLoader {
  private static final String SETTINGS = "spillway-options.xml";

  /** Null if the site has no such file. */
  private final URL tezSite;

  /** From here on, each configuration whose loader descends from this one has the settings. */
  CommandLoader(Configuration settings, Path emptyFolder) throws IOException {
    super(new URL[] {emptyFolder.toUri().toURL()}, CommandLoader.class.getClassLoader());
    try (OutputStream out = Files.newOutputStream(emptyFolder.resolve(SETTINGS))) {
      settings.writeXml(out);
    }
    tezSite = withSettings(getParent().getResource(TezPlugIns.SITE_FILE), settings, emptyFolder);
    // Each of these adds its own files when it is first used, and a later file overrides an
    // earlier.
    new JobConf(false);
    for (String name : Arrays.asList("hdfs-default.xml", "hdfs-site.xml", SETTINGS)) {
      Configuration.addDefaultResource(name);
    }
  }

  /** Tez reads its site's file after all default files, so the settings must be in that too. */
  private static URL withSettings(URL site, Configuration settings, Path folder)
      throws IOException {
    if (site == null || !TezPlugIns.isTezPresent()) {
      return site;
    }
    Configuration both = new Configuration(false);
    both.addResource(site);
    both.addResource(settings);
    try (OutputStream out = Files.newOutputStream(folder.resolve(TezPlugIns.SITE_FILE))) {
      both.writeXml(out);
    }
    return folder.resolve(TezPlugIns.SITE_FILE).toUri().toURL();
  }

  @Override
  public URL getResource(String name) {
    return name.equals(TezPlugIns.SITE_FILE) ? tezSite : super.getResource(name);
  }

  /**
   * Returns {@code loader}, with this one behind it if it is not a descendant. The threads of
   * Java's common pool have such a loader.
   */
  ClassLoader behind(ClassLoader loader) {
    if (loader == null) {
      return this;
    } else if (loader.getResource(SETTINGS) != null) {
      return loader;
    }
    return new ClassLoader(loader) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        return CommandLoader.this.loadClass(name);
      }

      @Override
      protected URL findResource(String name) {
        return CommandLoader.this.getResource(name);
      }
    };
  }

  /** Gives the settings to a configuration that was made under another loader. */
  void reach(Configuration conf) {
    ClassLoader loader = behind(conf.getClassLoader());
    if (loader != conf.getClassLoader()) {
      conf.setClassLoader(loader);
      conf.reloadConfiguration();
    }
  }
}
