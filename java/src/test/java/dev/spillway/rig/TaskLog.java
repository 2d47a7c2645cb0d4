package dev.spillway.rig;

import java.io.StringWriter;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;
import org.apache.log4j.WriterAppender;

/** What Spillway logs while it is open. */
public final class TaskLog implements AutoCloseable {
  private final StringWriter text = new StringWriter();
  private final WriterAppender appender = new WriterAppender(new SimpleLayout(), text);

  private final Logger logger;

  public TaskLog() {
    this("dev.spillway");
  }

  /** What the classes of another package log. */
  public TaskLog(String name) {
    logger = Logger.getLogger(name);
    logger.addAppender(appender);
  }

  @Override
  public String toString() {
    return text.toString();
  }

  @Override
  public void close() {
    logger.removeAppender(appender);
  }
}
