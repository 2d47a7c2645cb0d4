package dev.spillway.internal.engine;

import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateDirectoryTest {
  @Test
  void noFolderIsUsedInWhichOthersCouldSwapTheLibrary(@TempDir Path folder) throws Exception {
    File made = PrivateDirectory.createIn(folder.toString());
    assertEquals(
        "rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(made.toPath())));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertFailsWith(() -> PrivateDirectory.createIn(made.toString()), "other users can replace");
  }
}
