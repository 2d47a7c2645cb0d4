package dev.spillway.cli;

import dev.spillway.cli.JobRecord.Field;
import dev.spillway.cli.JobRecord.Note;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.service.ServiceOperations;
import org.apache.tez.common.ReflectionUtils;
import org.apache.tez.dag.api.TezConstants;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.history.DAGHistoryEvent;
import org.apache.tez.dag.history.HistoryEvent;
import org.apache.tez.dag.history.events.DAGFinishedEvent;
import org.apache.tez.dag.history.events.DAGRecoveredEvent;
import org.apache.tez.dag.history.events.DAGSubmittedEvent;
import org.apache.tez.dag.history.logging.HistoryLoggingService;
import org.slf4j.LoggerFactory;

/**
 * The commands' part in a Tez application master, where it stands in front of the user's history
 * service. It chooses each DAG's scheduler, and writes the DAG's record for {@link Dags}.
 */
@InterfaceAudience.Private
public final class DagRecorder extends HistoryLoggingService {
  static final String NAME = "dev.spillway.cli.DagRecorder";
  static final String FOLDER = "dev.spillway.run.folder";
  static final String SIDES = "dev.spillway.run.sides";
  static final String USERS_SERVICE = "dev.spillway.run.history";

  private HistoryLoggingService users;
  private Path folder;
  private Sides sides;

  /** That of the running DAG, or null if the command is not to know of it. */
  private volatile JobRecord record;

  /** Not an API: Tez calls it. */
  public DagRecorder() {
    super(NAME);
  }

  @Override
  protected void serviceInit(Configuration master) throws Exception {
    folder = new Path(master.get(FOLDER));
    sides = master.getEnum(SIDES, Sides.BOTH);
    users = ReflectionUtils.createClazzInstance(master.get(USERS_SERVICE));
    users.setAppContext(appContext);
    users.init(master);
  }

  @Override
  protected void serviceStart() {
    users.start();
  }

  @Override
  protected void serviceStop() {
    ServiceOperations.stop(users);
  }

  /** Tez calls it before a DAG has a scheduler, and before a client can learn of the DAG's end. */
  @Override
  public void handle(DAGHistoryEvent envelope) {
    HistoryEvent event = envelope.getHistoryEvent();
    try {
      if (event instanceof DAGSubmittedEvent) {
        DAGSubmittedEvent dag = (DAGSubmittedEvent) event;
        begin(idOf(envelope), dag.getDAGName(), dag.getConf());
      } else if (event instanceof DAGRecoveredEvent) {
        DAG dag = appContext.getCurrentDAG();
        begin(dag.getID().toString(), dag.getName(), dag.getConf());
      } else if (event instanceof DAGFinishedEvent && record != null) {
        DagFigures.note(appContext.getCurrentDAG(), (DAGFinishedEvent) event, record);
        write();
      }
    } catch (IOException | ReflectiveOperationException failure) {
      LoggerFactory.getLogger(NAME).warn("Cannot write a DAG's record to {}", folder, failure);
    }
    users.handle(envelope);
  }

  /** Tez renamed the method after 0.10.1. */
  private static String idOf(DAGHistoryEvent envelope) throws ReflectiveOperationException {
    try {
      return envelope.getDAGID().toString();
    } catch (NoSuchMethodError older) {
      return DAGHistoryEvent.class.getMethod("getDagID").invoke(envelope).toString();
    }
  }

  private void begin(String id, String name, Configuration dag) throws IOException {
    record = null;
    // A session can outlive the command, and a later client's tasks then lack the jar.
    if (name.startsWith(TezConstants.TEZ_PREWARM_DAG_NAME_PREFIX) || !files().exists(folder)) {
      return;
    }
    record = new JobRecord();
    record.set(Note.ID, id);
    record.set(Field.NUMBER, System.currentTimeMillis());
    record.set(Field.LOCAL_DAG, appContext.isLocal() ? 1 : 0);
    record.noteKeySettings(dag);
    if (!TezPlugIns.switchTo(sides, dag)) {
      record.set(Note.OWN_PLUG_INS, TezPlugIns.scheduler(dag));
    }
    write();
  }

  private FileSystem files() throws IOException {
    return folder.getFileSystem(getConfig());
  }

  private void write() throws IOException {
    if (files().exists(folder)) {
      try (OutputStream out = files().create(new Path(folder, record.get(Note.ID)))) {
        record.write(out);
      }
    }
  }
}
