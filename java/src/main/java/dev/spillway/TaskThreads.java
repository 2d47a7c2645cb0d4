package dev.spillway;

import org.apache.hadoop.security.UserGroupInformation;

/** A task's background threads. Java owns them, so upcalls see its class loader and credentials. */
final class TaskThreads {
  private final Thread[] threads;

  // Linking a first lambda would cost a cold JVM more than a small task does.
  TaskThreads(long handle, UserGroupInformation user) {
    threads =
        new Thread[] {
          new UsersThread("spillway-intake", user) {
            @Override
            void work() {
              Native.runIntake(handle);
            }
          },
          new UsersThread("spillway-spill", user) {
            @Override
            void work() {
              Native.runSpills(handle);
            }
          }
        };
  }

  void start() {
    for (Thread thread : threads) {
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** Waits for them to end, once the native task is closed. */
  void stop() {
    for (Thread thread : threads) {
      thread.interrupt();
    }
    for (Thread thread : threads) {
      UsersThread.awaitEnd(thread);
    }
  }

  /**
   * Lets a task that has written its output go on while a slow disk frees its spills. If the JVM
   * ends first, the system frees the rest.
   */
  static void freeDetachedSpills() {
    if (Native.hasDetachedSpills()) {
      Thread thread = new Thread(Native::freeDetachedSpills, "spillway-free");
      thread.setDaemon(true);
      try {
        thread.start();
      } catch (OutOfMemoryError noThread) {
        Native.freeDetachedSpills();
      }
    }
  }
}
