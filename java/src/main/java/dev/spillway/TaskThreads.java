package dev.spillway;

import java.security.PrivilegedAction;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.security.UserGroupInformation;

/** A task's background threads. Java owns them, so upcalls see its class loader and credentials. */
final class TaskThreads {
  /** Only the job's own code can hold a thread up for longer. */
  private static final long GRACE_SECONDS = 10;

  private static final long LONGEST_PAUSE_MILLIS = 50;

  private final Thread[] threads;

  // Linking a first lambda would cost a cold JVM more than a small task does.
  TaskThreads(long handle, ProgressThrottle progress, UserGroupInformation user) {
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
          },
          new Thread("spillway-progress") {
            @Override
            public void run() {
              try {
                while (true) {
                  Thread.sleep(LONGEST_PAUSE_MILLIS);
                  progress.endPause();
                }
              } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
              }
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

  /** From Java 24 on, a new thread no longer inherits its user. */
  private abstract static class UsersThread extends Thread {
    private final UserGroupInformation user;

    UsersThread(String name, UserGroupInformation user) {
      super(name);
      this.user = user;
    }

    abstract void work();

    @Override
    public void run() {
      user.doAs(
          new PrivilegedAction<Void>() {
            @Override
            public Void run() {
              work();
              return null;
            }
          });
    }
  }
}
