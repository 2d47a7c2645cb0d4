package dev.spillway;

import java.security.PrivilegedAction;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A daemon thread that runs as the task's user. From Java 24 on, a new thread no longer inherits
 * its user.
 */
abstract class UsersThread extends Thread {
  /** Only the job's own code can hold a thread up for longer, once its task is closed. */
  private static final long GRACE_MILLIS = 10_000;

  private final UserGroupInformation user;

  UsersThread(String name, UserGroupInformation user) {
    super(name);
    this.user = user;
    setDaemon(true);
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

  /**
   * Waits for a thread to end, whatever this one's interrupt flag says, and leaves that flag as it
   * is.
   */
  static void awaitEnd(Thread thread) {
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(GRACE_MILLIS);
    } catch (InterruptedException again) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
