package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.tez.dag.api.TezConstants;
import org.apache.tez.dag.app.AppContext;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.history.DAGHistoryEvent;
import org.apache.tez.dag.history.HistoryEvent;
import org.apache.tez.dag.history.events.DAGFinishedEvent;
import org.apache.tez.dag.history.events.DAGSubmittedEvent;
import org.apache.tez.dag.history.recovery.RecoveryService;
import org.slf4j.LoggerFactory;

/**
 * The commands' part in a Tez application master. It chooses each DAG's scheduler, and writes the
 * DAG's record for {@link Dags}. It is a recovery service, since local mode overwrites the setting
 * of the history service, and a site often has one of those.
 */
@InterfaceAudience.Private
public final class DagRecorder extends RecoveryService {
  static final String FOLDER = "dev.spillway.run.folder";
  static final String SIDES = "dev.spillway.run.sides";

  /** Not an API: Tez calls it. */
  public DagRecorder(AppContext master) {
    super(master);
  }

  /** Tez calls it before a DAG has a scheduler, and before a client can learn of the DAG's end. */
  @Override
  public void handle(DAGHistoryEvent envelope) throws IOException {
    super.handle(envelope);
    HistoryEvent event = envelope.getHistoryEvent();
    try {
      if (event instanceof DAGSubmittedEvent) {
        begin(idOf(envelope), (DAGSubmittedEvent) event);
      } else if (event instanceof DAGFinishedEvent) {
        end(appContext.getCurrentDAG(), (DAGFinishedEvent) event);
      }
    } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
      LoggerFactory.getLogger(DagRecorder.class).warn("Cannot write a DAG's record", failure);
    }
  }

  /** Tez renamed the method after 0.10.1. */
  private static String idOf(DAGHistoryEvent envelope) throws ReflectiveOperationException {
    try {
      return envelope.getDAGID().toString();
    } catch (NoSuchMethodError older) {
      return DAGHistoryEvent.class.getMethod("getDagID").invoke(envelope).toString();
    }
  }

  private void begin(String id, DAGSubmittedEvent dag) throws IOException {
    if (isWanted(dag.getDAGName())) {
      TezPlugIns.switchTo(getConfig().getEnum(SIDES, Sides.BOTH), dag.getConf());
      write(record(id, dag.getConf()));
    }
  }

  private void end(DAG dag, DAGFinishedEvent end) throws IOException {
    if (isWanted(dag.getName())) {
      JobRecord record = record(dag.getID().toString(), dag.getConf());
      DagFigures.note(dag, end, record);
      write(record);
    }
  }

  /** A session can outlive the command, and a later client's tasks then lack the jar. */
  private boolean isWanted(String dagName) throws IOException {
    return !dagName.startsWith(TezConstants.TEZ_PREWARM_DAG_NAME_PREFIX)
        && folder().getFileSystem(getConfig()).exists(folder());
  }

  private JobRecord record(String id, Configuration dag) {
    JobRecord record = new JobRecord();
    record.set(Note.ID, id);
    // The client numbers the DAGs in this order.
    record.set(Field.NUMBER, System.currentTimeMillis());
    record.set(Field.LOCAL_DAG, appContext.isLocal() ? 1 : 0);
    record.noteKeySettings(dag);
    String scheduler = TezPlugIns.scheduler(dag);
    if (TezPlugIns.counterpart(scheduler, TezPlugIns.OUR_SCHEDULERS) == null) {
      record.set(Note.OWN_PLUG_INS, scheduler);
    }
    return record;
  }

  private Path folder() {
    return new Path(getConfig().get(FOLDER));
  }

  private void write(JobRecord record) throws IOException {
    FileSystem files = folder().getFileSystem(getConfig());
    try (OutputStream out = files.create(new Path(folder(), record.get(Note.ID)))) {
      record.write(out);
    }
  }
}
