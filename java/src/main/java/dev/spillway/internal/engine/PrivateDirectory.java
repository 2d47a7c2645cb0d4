package dev.spillway.internal.engine;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** A new directory whose contents no other user can replace. */
final class PrivateDirectory {
  private static final int STICKY = 01000;
  private static final int GROUP_WRITE = 020;
  private static final int OTHERS_WRITE = 02;

  private PrivateDirectory() {}

  static File createIn(String directory) throws IOException {
    Path parent;
    try {
      parent = Paths.get(directory).toRealPath();
    } catch (InvalidPathException unusable) {
      throw new IOException(unusable);
    }
    for (Path above = parent; above != null; above = above.getParent()) {
      if (othersCanRenameIn(above)) {
        throw new IOException("other users can replace files in " + above);
      }
    }
    // Creating fails if the name is taken, so it need not come from a slow secure generator.
    Path path =
        parent.resolve("spillway-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    return Files.createDirectory(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
        .toFile();
  }

  private static boolean othersCanRenameIn(Path directory) throws IOException {
    int mode = (Integer) Files.getAttribute(directory, "unix:mode");
    if ((mode & STICKY) != 0 || (mode & (GROUP_WRITE | OTHERS_WRITE)) == 0) {
      return false;
    }
    // A group named after its owner is that user's own.
    PosixFileAttributes attributes = Files.readAttributes(directory, PosixFileAttributes.class);
    return (mode & OTHERS_WRITE) != 0
        || !attributes.group().getName().equals(attributes.owner().getName());
  }
}
