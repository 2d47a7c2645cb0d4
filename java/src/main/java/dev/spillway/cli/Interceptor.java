package dev.spillway.cli;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.nio.file.Paths;
import java.util.LinkedHashSet;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/**
 * Stands between the user's program and Hadoop's own clients, in the child JVM of a command. Every
 * submission passes here, however the program made its configuration.
 */
@InterfaceAudience.Private
public final class Interceptor extends ClientProtocolProvider {
  static final String SIDES = "spillway.compare.sides";
  static final String JAR = "spillway.compare.jar";
  static final String EXCHANGE = "spillway.compare.exchange";
  static final String SPILL_SIZE = "spillway.compare.spill.";
  static final String LIBJARS = "tmpjars";

  private static final AtomicInteger SUBMISSIONS = new AtomicInteger();

  /** Not an API: Hadoop's service loader calls it. */
  public Interceptor() {}

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    return create(null, conf);
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
    for (ClientProtocolProvider provider : ServiceLoader.load(ClientProtocolProvider.class)) {
      if (!(provider instanceof Interceptor)) {
        ClientProtocol client =
            address == null ? provider.create(conf) : provider.create(address, conf);
        if (client != null) {
          return (ClientProtocol)
              Proxy.newProxyInstance(
                  ClientProtocol.class.getClassLoader(),
                  new Class<?>[] {ClientProtocol.class},
                  (proxy, method, arguments) -> intercept(client, conf, method, arguments));
        }
      }
    }
    return null;
  }

  /** Leaves the client open, since a watcher may still be using it. */
  @Override
  public void close(ClientProtocol client) {}

  private static Object intercept(
      ClientProtocol client, Configuration job, Method method, Object[] arguments)
      throws Throwable {
    // A submission asks for its id before it uploads the job's jars and settings.
    if (method.getName().equals("getNewJobID")) {
      addSpillway(job);
      resizeBuffer(job, Long.getLong(SPILL_SIZE + SUBMISSIONS.getAndIncrement()));
    }
    Object result;
    try {
      result = method.invoke(client, arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
    if (method.getName().equals("submitJob")) {
      JobWatcher.watch(client, (JobID) arguments[0], job, Paths.get(System.getProperty(EXCHANGE)));
    }
    return result;
  }

  private static void addSpillway(Configuration job) {
    Sides.valueOf(System.getProperty(SIDES)).applyTo(job);
    // Local tasks have this JVM's class path.
    if (!job.get(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME)
        .equals(MRConfig.LOCAL_FRAMEWORK_NAME)) {
      Set<String> jars = new LinkedHashSet<>(job.getStringCollection(LIBJARS));
      jars.add(System.getProperty(JAR));
      job.set(LIBJARS, String.join(",", jars));
    }
  }

  /** Has stock spill at {@code bytes} or at half of its buffer, whichever is less, unless null. */
  private static void resizeBuffer(Configuration job, Long bytes) {
    if (bytes != null) {
      int megabytes =
          (int) Math.max(1, Math.min(job.getInt(MRJobConfig.IO_SORT_MB, 100) / 2, bytes >> 20));
      job.setInt(MRJobConfig.IO_SORT_MB, megabytes);
      job.setFloat(
          MRJobConfig.MAP_SORT_SPILL_PERCENT, Math.min(0.7f, (float) bytes / (megabytes << 20)));
    }
  }
}
