package dev.spillway.rig;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.function.Executable;

/** Assertions on what users read. */
public final class Messages {
  private Messages() {}

  public static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "no \"" + part + "\" in: " + text);
    }
  }

  public static String assertFailsWith(Executable action, String... parts) {
    String message = assertThrows(IOException.class, action).getMessage();
    assertContains(message, parts);
    return message;
  }
}
