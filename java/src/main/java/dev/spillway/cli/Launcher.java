package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.util.StringUtils;

/**
 * Starts the user's program in this JVM, as {@code hadoop jar} does. It cannot leave that to {@link
 * RunJar}, whose class loader would see neither Spillway nor the command's settings.
 */
final class Launcher {
  /** What {@code hadoop jar} exits with when it has no main class. */
  private static final int USAGE_EXIT_CODE = 255;

  private final List<String> arguments;
  private final String mainClass;
  private final ClassLoader loader;

  Launcher(Program program, Submissions submissions) throws IOException, ClassNotFoundException {
    arguments = new ArrayList<>(program.arguments);
    File jar = new File(arguments.remove(0));
    String declared = mainClassOf(jar);
    if (declared == null && arguments.isEmpty()) {
      Terminal.error(jar + " names no main class, so give one after it");
      System.exit(USAGE_EXIT_CODE);
    }
    mainClass = (declared == null ? arguments.remove(0) : declared).replace('/', '.');

    Path folder = Files.createTempDirectory("spillway-run-");
    ShutdownHookManager.get()
        .addShutdownHook(
            () -> FileUtil.fullyDelete(folder.toFile()), RunJar.SHUTDOWN_HOOK_PRIORITY);
    File unpacked = Files.createDirectory(folder.resolve("jar")).toFile();
    if (!Boolean.parseBoolean(System.getenv("HADOOP_CLIENT_SKIP_UNJAR"))) {
      RunJar.unJar(jar, unpacked, RunJar.MATCH_ANY);
    }
    submissions.dags.install();
    CommandLoader added =
        new CommandLoader(program.settings, Files.createDirectory(folder.resolve("settings")));
    Interceptor.install(submissions, added, folder);
    loader = loaderOf(jar, unpacked, added);
  }

  /** Null if the jar names none. */
  static String mainClassOf(File jar) throws IOException {
    try (JarFile contents = new JarFile(jar)) {
      Manifest manifest = contents.getManifest();
      return manifest == null
          ? null
          : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
    } catch (IOException unreadable) {
      throw new IOException("cannot open " + jar + ": " + unreadable.getMessage(), unreadable);
    }
  }

  private static ClassLoader loaderOf(File jar, File unpacked, ClassLoader parent)
      throws IOException {
    List<File> entries = new ArrayList<>(Arrays.asList(unpacked, jar));
    entries.add(new File(unpacked, "classes"));
    File libraries = new File(unpacked, "lib");
    if (Boolean.parseBoolean(System.getenv(RunJar.HADOOP_USE_CLIENT_CLASSLOADER))) {
      entries.add(new File(libraries, "*"));
      return isolatingLoader(StringUtils.join(File.pathSeparator, entries), parent);
    }
    if (libraries.isDirectory()) {
      entries.addAll(Arrays.asList(FileUtil.listFiles(libraries)));
    }
    List<URL> urls = new ArrayList<>();
    for (File entry : entries) {
      urls.add(entry.toURI().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), parent);
  }

  /** It prefers the program's classes to those of Hadoop's dependencies. */
  private static ClassLoader isolatingLoader(String classPath, ClassLoader parent)
      throws IOException {
    String more = System.getenv().getOrDefault(RunJar.HADOOP_CLASSPATH, "");
    String shared = System.getenv(RunJar.HADOOP_CLIENT_CLASSLOADER_SYSTEM_CLASSES);
    return new ApplicationClassLoader(
        more.isEmpty() ? classPath : classPath + File.pathSeparator + more,
        parent,
        shared == null ? null : Arrays.asList(StringUtils.getTrimmedStrings(shared)));
  }

  /** What the program throws arrives in an {@code InvocationTargetException}. */
  void callMain() throws ReflectiveOperationException {
    Thread.currentThread().setContextClassLoader(loader);
    Class.forName(mainClass, true, loader)
        .getMethod("main", String[].class)
        .invoke(null, (Object) arguments.toArray(new String[0]));
  }
}
