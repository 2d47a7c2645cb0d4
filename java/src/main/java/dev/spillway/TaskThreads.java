package dev.spillway;

import java.util.concurrent.TimeUnit;

/** A task's background threads. Java owns them, so upcalls see its class loader and credentials. */
final class TaskThreads {
  /** Only the job's own code can hold a thread up for longer. */
  private static final long GRACE_SECONDS = 10;

  private final Thread[] threads;

  // Linking a first lambda would cost a cold JVM more than a small task does.
  TaskThreads(long handle, Heartbeat heartbeat) {
    threads =
        new Thread[] {
          new Thread("spillway-intake") {
            @Override
            public void run() {
              Native.runIntake(handle);
            }
          },
          new Thread("spillway-spill") {
            @Override
            public void run() {
              Native.runSpills(handle);
            }
          },
          new Thread("spillway-heartbeat") {
            @Override
            public void run() {
              heartbeat.endPauses();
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
    boolean interrupted = Thread.interrupted();
    try {
      for (Thread thread : threads) {
        TimeUnit.SECONDS.timedJoin(thread, GRACE_SECONDS);
      }
    } catch (InterruptedException again) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
