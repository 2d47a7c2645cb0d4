package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/** The command for a second JVM like this one, which can run while this one does. */
final class JavaCommand {
  /** This JVM holds the ports and the files of its agents, JMX's and a debugger's included. */
  private static final List<String> AGENT_OPTIONS =
      Arrays.asList("-agent", "-javaagent", "-Xrun", "-Dcom.sun.management.");

  /** What these hold is among this JVM's options already. */
  private static final List<String> OPTION_VARIABLES =
      Arrays.asList("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private JavaCommand() {}

  /** Writes one file to {@code folder}, which must last as long as the JVM. */
  static ProcessBuilder of(String classPath, Path folder, List<String> mainClassAndArguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (AGENT_OPTIONS.stream().noneMatch(option::startsWith)) {
        command.add(option);
      }
    }
    command.add("-cp");
    command.add(listInJar(classPath, folder.resolve("class-path.jar")).toString());
    command.addAll(mainClassAndArguments);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeAll(OPTION_VARIABLES);
    return builder;
  }

  /**
   * With its wildcards expanded, a class path can exceed the 128 KB that Linux allows an argument
   * or a variable, and Java 8 reads no arguments from a file.
   */
  private static Path listInJar(String classPath, Path jar) throws IOException {
    String urls =
        Arrays.stream(classPath.split(File.pathSeparator, -1))
            .map(entry -> new File(entry).getAbsoluteFile().toURI().toASCIIString())
            .collect(Collectors.joining(" "));
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, urls);
    try (OutputStream out = Files.newOutputStream(jar)) {
      new JarOutputStream(out, manifest).close();
    }
    return jar;
  }
}
