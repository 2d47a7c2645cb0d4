package dev.spillway.cli;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.slf4j.LoggerFactory;

/**
 * Stands between the user's program and Hadoop's own clients. Every submission passes here, however
 * the program made its configuration.
 */
@InterfaceAudience.Private
public final class Interceptor extends ClientProtocolProvider {
  private static volatile Submissions submissions;
  private static volatile CommandLoader commandLoader;

  /** Hadoop's own, and any that the program brings. Null until it first needs a client. */
  private List<ClientProtocolProvider> providers;

  /** Not an API: Hadoop's service loader calls it. */
  public Interceptor() {}

  /**
   * Makes this the only provider of this JVM. Hadoop looks for providers through the context class
   * loader under which {@link Cluster} was initialized, so nothing may have used that class yet.
   */
  static void install(Submissions wanted, CommandLoader added, Path folder)
      throws IOException, ClassNotFoundException {
    submissions = wanted;
    commandLoader = added;
    URL list =
        Files.write(folder.resolve("providers"), Collections.singleton(Interceptor.class.getName()))
            .toUri()
            .toURL();
    ClassLoader listingOnlyThis =
        new ClassLoader(Interceptor.class.getClassLoader()) {
          @Override
          public Enumeration<URL> getResources(String name) throws IOException {
            return name.equals("META-INF/services/" + ClientProtocolProvider.class.getName())
                ? Collections.enumeration(Collections.singleton(list))
                : super.getResources(name);
          }
        };
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(listingOnlyThis);
    try {
      Class.forName(Cluster.class.getName());
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    return create(null, conf);
  }

  /** Like Hadoop, it goes on to the next provider when one fails. */
  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
    commandLoader.reach(conf);
    IOException failures = new IOException("no provider could make a client");
    for (ClientProtocolProvider provider : providers()) {
      try {
        ClientProtocol client =
            address == null ? provider.create(conf) : provider.create(address, conf);
        if (client != null) {
          return (ClientProtocol)
              Proxy.newProxyInstance(
                  ClientProtocol.class.getClassLoader(),
                  new Class<?>[] {ClientProtocol.class},
                  new InterceptedClient(provider, client, conf, submissions, commandLoader));
        }
      } catch (IOException | RuntimeException failure) {
        failures.addSuppressed(failure);
      }
    }
    if (failures.getSuppressed().length > 0) {
      throw failures;
    }
    return null;
  }

  private synchronized List<ClientProtocolProvider> providers() {
    if (providers == null) {
      providers = new ArrayList<>();
      try {
        ServiceLoader.load(ClientProtocolProvider.class).forEach(providers::add);
      } catch (ServiceConfigurationError broken) {
        LoggerFactory.getLogger(Interceptor.class)
            .info("Going on with the providers of clients that have loaded so far", broken);
      }
    }
    return providers;
  }

  @Override
  public void close(ClientProtocol client) throws IOException {
    ((InterceptedClient) Proxy.getInvocationHandler(client)).close();
  }
}
