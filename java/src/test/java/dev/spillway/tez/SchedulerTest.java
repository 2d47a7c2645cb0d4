package dev.spillway.tez;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.spillway.SpillwayTezScheduler;
import dev.spillway.internal.tez.SortedEdges;
import dev.spillway.rig.TaskLog;
import dev.spillway.rig.TezEdge;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.InputDescriptor;
import org.apache.tez.dag.api.OutputDescriptor;
import org.apache.tez.dag.app.DAGAppMaster;
import org.apache.tez.dag.app.dag.DAG;
import org.apache.tez.dag.app.dag.Vertex;
import org.apache.tez.dag.app.dag.impl.Edge;
import org.apache.tez.dag.app.dag.impl.ServicePluginInfo;
import org.apache.tez.runtime.library.output.UnorderedKVOutput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objenesis.ObjenesisStd;

/** Which ends of an edge the scheduler takes. */
class SchedulerTest {
  private final Configuration conf = new Configuration(false);
  private String output = TezEdge.STOCK_OUTPUT;
  private String sourcesLauncher = "TezYarn";
  private DAGAppMaster master = new ObjenesisStd().newInstance(DAGAppMaster.class);

  private Vertex vertex(String name, String launcher) {
    Vertex vertex = mock(Vertex.class, RETURNS_DEEP_STUBS);
    when(vertex.getName()).thenReturn(name);
    when(vertex.getConf()).thenReturn(conf);
    when(vertex.getAppContext().getAppMaster()).thenReturn(master);
    doReturn(new ServicePluginInfo().setContainerLauncherName(launcher))
        .when(vertex)
        .getServicePluginInfo();
    return vertex;
  }

  /** Whether it takes the output, and the input. */
  private String taken() throws Exception {
    EdgeProperty ends =
        EdgeProperty.create(
            EdgeProperty.DataMovementType.SCATTER_GATHER,
            EdgeProperty.DataSourceType.PERSISTED,
            EdgeProperty.SchedulingType.SEQUENTIAL,
            OutputDescriptor.create(output),
            InputDescriptor.create(TezEdge.STOCK_INPUT));
    Vertex source = vertex("map", sourcesLauncher);
    doReturn(Collections.singletonMap(vertex("reduce", "TezYarn"), new Edge(ends, null, conf)))
        .when(source)
        .getOutputVertices();
    DAG dag = mock(DAG.class);
    doReturn(Collections.singletonMap(null, source)).when(dag).getVertices();
    new SpillwayTezScheduler(dag, null);
    return ends.getEdgeSource().getClassName().equals(TezEdge.OUTPUT)
        + " "
        + ends.getEdgeDestination().getClassName().equals(TezEdge.INPUT);
  }

  @ParameterizedTest
  @CsvSource({"'', '', true true", "' FALSE ', true, false true", "True, false, true false"})
  void eitherEndGoesAlone(String takesOutput, String takesInput, String taken) throws Exception {
    conf.set("spillway.tez.output", takesOutput);
    conf.set("spillway.tez.input", takesInput);
    assertEquals(taken, taken());
  }

  @Test
  void aWrongSettingIsNamed() {
    conf.set("spillway.tez.input", "off");
    assertFailsWith(this::taken, "Invalid \"spillway.tez.input\": off");
  }

  @Test
  void anUnsortedEdgeIsLeftAloneEvenWithASortedInput() throws Exception {
    output = UnorderedKVOutput.class.getName();
    assertEquals("false false", taken());
  }

  @Test
  void llapIsLeftAlone() throws Exception {
    sourcesLauncher = "LLAP";
    try (TaskLog log = new TaskLog()) {
      assertEquals("false true", taken());
      assertContains(log.toString(), "output of map -> reduce to stock: its tasks run in LLAP");
    }
  }

  @Test
  void aRemoteShufflesMasterIsLeftAlone() throws Exception {
    master = mock(DAGAppMaster.class);
    try (TaskLog log = new TaskLog()) {
      assertEquals("false false", taken());
      assertContains(log.toString(), "the application master is not Tez's own");
    }
  }

  @ParameterizedTest
  @CsvSource({"0.9.2, false", "0.10.0, false", "0.10.1, true", "0.10.4-b7, true", "1.0.0, false"})
  void onlyKnownReleasesAreServed(String release, boolean isServed) {
    assertEquals(isServed, SortedEdges.isServed(release));
  }
}
