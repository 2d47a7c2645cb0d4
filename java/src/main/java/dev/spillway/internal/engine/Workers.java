package dev.spillway.internal.engine;

import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The threads of a task's workers. Java starts them, so that the job's code finds the task's class
 * loader and credentials there.
 */
final class Workers {
  /** Only the job's own code can hold a thread up for longer, once its task is closed. */
  private static final long GRACE_MILLIS = 10_000;

  private final UserGroupInformation user = UserGroupInformation.getCurrentUser();
  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final List<Thread> threads = new ArrayList<>();

  Workers() throws IOException {}

  synchronized void start(long worker) {
    Thread thread = new Worker(worker);
    thread.start();
    threads.add(thread);
  }

  /**
   * Waits for them to end, once the native task is closed. It does so whatever this thread's
   * interrupt flag says, and leaves that flag as it is.
   */
  void stop() {
    List<Thread> started;
    synchronized (this) {
      started = new ArrayList<>(threads);
    }
    started.remove(Thread.currentThread());
    for (Thread thread : started) {
      thread.interrupt();
    }
    boolean interrupted = Thread.interrupted();
    for (Thread thread : started) {
      try {
        thread.join(GRACE_MILLIS);
      } catch (InterruptedException again) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * It is no lambda, since linking a first one would cost a cold JVM more than a small task does.
   */
  private final class Worker extends Thread {
    private final long handle;

    Worker(long handle) {
      super("spillway-worker");
      this.handle = handle;
      setContextClassLoader(loader);
      setDaemon(true);
    }

    /** From Java 24 on, a new thread no longer inherits its user. */
    @Override
    public void run() {
      user.doAs(
          new PrivilegedAction<Void>() {
            @Override
            public Void run() {
              Native.work(handle);
              return null;
            }
          });
    }
  }
}
