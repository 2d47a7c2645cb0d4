package dev.spillway.cli;

import dev.spillway.internal.tez.SortedEdges;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.tez.client.TezApiVersionInfo;
import org.apache.tez.common.JavaOptsChecker;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.TezConfigurationConstants;

/**
 * Gives each of the program's Tez clients Spillway's jar and a {@link DagRecorder}. The checker of
 * Java options is the one class that a client loads by name as it starts, when the program has made
 * all its settings and Tez has yet to use them.
 */
@InterfaceAudience.Private
public final class TezInterceptor extends JavaOptsChecker {
  /** Not an API: {@code TezClient} calls it. */
  public TezInterceptor() {
    // The setting travels with a job, whose tasks may start clients too.
    Dags dags = Dags.ofThisJvm();
    if (dags == null) {
      return;
    }
    String release = new TezApiVersionInfo().getVersion();
    if (!SortedEdges.isServed(release)) {
      Terminal.error("Spillway does not serve Tez " + release);
      return;
    }
    try {
      for (Configuration client : clientsSettings()) {
        prepare(client, dags);
      }
    } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
      Terminal.error("cannot switch Spillway on for Tez: " + Terminal.describe(failure));
    }
  }

  /** Tez passes the checker nothing, but Hadoop lists all settings, and a client marks its own. */
  private static List<Configuration> clientsSettings() throws ReflectiveOperationException {
    Field registry = Configuration.class.getDeclaredField("REGISTRY");
    registry.setAccessible(true);
    List<Configuration> found = new ArrayList<>();
    synchronized (Configuration.class) {
      for (Object conf : ((Map<?, ?>) registry.get(null)).keySet()) {
        if (conf instanceof TezConfiguration) {
          found.add((Configuration) conf);
        }
      }
    }
    found.removeIf(conf -> conf.get(TezConfigurationConstants.TEZ_SUBMIT_HOST) == null);
    return found;
  }

  /** It changes nothing twice, since the settings of earlier clients come here again. */
  private static void prepare(Configuration client, Dags dags) throws IOException {
    Path folder;
    if (client.getBoolean(TezConfiguration.TEZ_LOCAL_MODE, false)) {
      folder = dags.localFolder(client);
    } else {
      String staging =
          client.get(
              TezConfiguration.TEZ_AM_STAGING_DIR, TezConfiguration.TEZ_AM_STAGING_DIR_DEFAULT);
      folder = dags.clusterFolder(new Path(staging), client);
      Set<String> uris =
          new LinkedHashSet<>(client.getStringCollection(TezConfiguration.TEZ_AUX_URIS));
      uris.add(new Path(folder, Dags.JAR).toUri().toString());
      client.set(TezConfiguration.TEZ_AUX_URIS, String.join(",", uris));
    }
    client.set(DagRecorder.FOLDER, folder.toString());
    client.setEnum(DagRecorder.SIDES, dags.sides);
    // A name, since a client may lack the application master's classes.
    client.set(TezConfiguration.TEZ_AM_RECOVERY_SERVICE_CLASS, "dev.spillway.cli.DagRecorder");
    if (!client.getBoolean(TezConfiguration.DAG_RECOVERY_ENABLED, true)) {
      // The recorder needs the service, but no second attempt may recover a DAG from its files.
      client.setBoolean(TezConfiguration.DAG_RECOVERY_ENABLED, true);
      client.setInt(TezConfiguration.TEZ_AM_MAX_APP_ATTEMPTS, 1);
    }
  }
}
