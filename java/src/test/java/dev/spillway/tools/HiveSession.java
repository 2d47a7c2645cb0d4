package dev.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;

/**
 * Runs a script as Hive's command line would. It goes by names, since the tests compile against
 * Hive 4.
 */
public final class HiveSession {
  private static final String HIVE = "org.apache.hadoop.hive.";

  private HiveSession() {}

  public static void main(String[] script) {
    try {
      run(new String(Files.readAllBytes(Paths.get(script[0])), UTF_8));
      System.exit(0);
    } catch (Exception | Error failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void run(String script) throws Exception {
    Class<?> confClass = Class.forName(HIVE + "conf.HiveConf");
    Configuration conf = (Configuration) confClass.getConstructor().newInstance();
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:store;create=true");
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    for (String folder :
        "exec.scratchdir exec.local.scratchdir metastore.warehouse.dir".split(" ")) {
      conf.set("hive." + folder, new File(folder).getAbsolutePath());
    }
    for (String off :
        "metastore.schema.verification exec.submitviachild exec.submit.local.task.via.child auto.convert.join cbo.enable stats.autogather"
            .split(" ")) {
      conf.setBoolean("hive." + off, false);
    }
    Class<?> session = Class.forName(HIVE + "ql.session.SessionState");
    session.getMethod("start", confClass).invoke(null, conf);
    Method processorFor =
        Class.forName(HIVE + "ql.processors.CommandProcessorFactory")
            .getMethod("get", String[].class, confClass);
    for (String statement : script.trim().split(";\\s*")) {
      String[] words = statement.split("\\s+");
      Object processor = processorFor.invoke(null, words, conf);
      boolean isQuery = processor.getClass().getSimpleName().equals("Driver");
      Object response =
          processor
              .getClass()
              .getMethod("run", String.class)
              .invoke(
                  processor, isQuery ? statement : statement.substring(words[0].length()).trim());
      assertEquals(
          0,
          response.getClass().getMethod("getResponseCode").invoke(response),
          statement + ": " + response);
    }
  }
}
