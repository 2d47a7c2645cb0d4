package dev.spillway.tools.tez;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.tez.examples.OrderedWordCount;

/** Tez's OrderedWordCount, from its command line. */
final class WordCount {
  static final Query QUERY = new Query("wordcount", "", 1);

  private WordCount() {}

  /** Runs with the settings added to tez-site.xml. */
  static void run(Gateway gateway, Configuration settings, Path run)
      throws IOException, InterruptedException {
    Configuration site = new Configuration(gateway.conf);
    settings.forEach(setting -> site.set(setting.getKey(), setting.getValue()));
    gateway.writeSite("tez-site.xml", site);
    gateway.run(OrderedWordCount.class.getName(), Tables.WORDS, QUERY.output(run).toString(), "4");
    gateway.writeSite("tez-site.xml", gateway.conf);
  }
}
