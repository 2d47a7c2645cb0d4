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
}
