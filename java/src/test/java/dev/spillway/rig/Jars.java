package dev.spillway.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.spillway.SpillwayCollector;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.util.ClassUtil;

/** Finds jars, and makes variants of them. */
public final class Jars {
  private Jars() {}

  public static Path of(Class<?> member) {
    return Paths.get(ClassUtil.findContainingJar(member));
  }

  public static Path spillway() {
    return of(SpillwayCollector.class);
  }

  public static String classPathWithoutSpillway() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !Paths.get(entry).normalize().equals(spillway().normalize()))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Each entry's name and bytes, a byte to a character. */
  public static Map<String, String> read(Path jar) throws IOException {
    Map<String, String> entries = new LinkedHashMap<>();
    try (ZipInputStream in = new ZipInputStream(Files.newInputStream(jar))) {
      for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        IOUtils.copyBytes(in, bytes, 1 << 16, false);
        entries.put(entry.getName(), new String(bytes.toByteArray(), ISO_8859_1));
      }
    }
    return entries;
  }

  public static Path write(Path jar, Map<String, String> entries) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        out.putNextEntry(new ZipEntry(entry.getKey()));
        out.write(entry.getValue().getBytes(ISO_8859_1));
      }
    }
    return jar;
  }
}
