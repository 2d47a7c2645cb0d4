package dev.spillway.cli;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/** One of Hadoop's clients, whose calls show how far the submission of its job has come. */
final class InterceptedClient implements InvocationHandler {
  private final ClientProtocolProvider provider;
  private final ClientProtocol client;
  private final Configuration job;
  private final Submissions submissions;
  private final CommandLoader commandLoader;

  /** The program, until it closes the client, and the job's watcher. */
  private final AtomicInteger users = new AtomicInteger(1);

  private final AtomicBoolean isClosedByProgram = new AtomicBoolean();

  /** Null unless the job is being submitted. */
  private Submission submission;

  InterceptedClient(
      ClientProtocolProvider provider,
      ClientProtocol client,
      Configuration job,
      Submissions submissions,
      CommandLoader commandLoader) {
    this.provider = provider;
    this.client = client;
    this.job = job;
    this.submissions = submissions;
    this.commandLoader = commandLoader;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    if (name.equals("getNewJobID")) {
      // Hadoop uploads the job's jars next.
      submission = new Submission(job);
      submission.addSpillwaysJar();
    } else if (submission != null && name.equals("getQueueAdmins")) {
      // Hadoop writes the settings next. Until now the job's input format could change them.
      submissions.prepare(submission);
    } else if (submission != null && name.equals("submitJob")) {
      return submit(method, arguments);
    }
    Object result = forward(method, arguments);
    if (result instanceof JobStatus && ((JobStatus) result).isJobComplete()) {
      submissions.markComplete(((JobStatus) result).getJobID());
    }
    return result;
  }

  private Object submit(Method method, Object[] arguments) throws Throwable {
    Thread thread = Thread.currentThread();
    ClassLoader programs = thread.getContextClassLoader();
    // The local runner's tasks inherit this loader.
    thread.setContextClassLoader(commandLoader.behind(programs));
    try {
      Object status = forward(method, arguments);
      users.incrementAndGet();
      submissions.watch(
          client, (JobID) arguments[0], new JobConf(job), submission.record, this::leaveQuietly);
      return status;
    } finally {
      thread.setContextClassLoader(programs);
      submission.undo();
      submission = null;
    }
  }

  private Object forward(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  void close() throws IOException {
    if (!isClosedByProgram.getAndSet(true)) {
      leave();
    }
  }

  private void leave() throws IOException {
    if (users.decrementAndGet() == 0) {
      provider.close(client);
    }
  }

  private void leaveQuietly() {
    try {
      leave();
    } catch (IOException failure) {
      Terminal.error("cannot close a job's client: " + failure);
    }
  }
}
