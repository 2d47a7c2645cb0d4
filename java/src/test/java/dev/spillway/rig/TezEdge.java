package dev.spillway.rig;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.spillway.SpillwayTezInput;
import dev.spillway.SpillwayTezOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.tez.common.TezUtils;
import org.apache.tez.dag.api.InputDescriptor;
import org.apache.tez.dag.api.OutputDescriptor;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.events.CompositeDataMovementEvent;
import org.apache.tez.runtime.api.events.DataMovementEvent;
import org.apache.tez.runtime.api.impl.InputSpec;
import org.apache.tez.runtime.api.impl.OutputSpec;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.common.comparator.TezBytesComparator;
import org.apache.tez.runtime.library.common.serializer.TezBytesWritableSerialization;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.ShuffleHeader;
import org.apache.tez.runtime.library.input.OrderedGroupedInputLegacy;
import org.apache.tez.runtime.library.output.OrderedPartitionedKVOutput;
import org.apache.tez.runtime.library.partitioner.HashPartitioner;
import org.apache.tez.runtime.library.shuffle.impl.ShuffleUserPayloads.DataMovementEventPayloadProto;

/**
 * A sorted edge of Tez: its settings, its producers' outputs, and a shuffle service on loopback.
 */
public final class TezEdge implements AutoCloseable {
  public static final String STOCK_OUTPUT = OrderedPartitionedKVOutput.class.getName();
  public static final String STOCK_INPUT = OrderedGroupedInputLegacy.class.getName();
  public static final String OUTPUT = SpillwayTezOutput.class.getName();
  public static final String INPUT = SpillwayTezInput.class.getName();

  /** The node's work folder. */
  public Path folder = Files.createTempDirectory("edge");

  public final Configuration conf = new Configuration(false);

  /** Each finished producer's event. */
  public final List<ByteBuffer> outputs = new ArrayList<>();

  public int partitions = 1;
  public volatile Tamperer tamperer = (earlierRequests, stored) -> stored;

  private final HttpServer service;
  private final Map<String, Integer> requests = new ConcurrentHashMap<>();

  public interface Tamperer {
    /** Returns the bytes to send for a segment. Fewer than it has cut the connection. */
    byte[] send(int earlierRequests, byte[] stored);
  }

  public interface Producer {
    void into(KeyValuesWriter writer) throws Exception;
  }

  /** Its consumers fetch by HTTP. */
  public TezEdge(Class<?> keyClass, Class<?> valueClass) throws IOException {
    set("key.class", keyClass.getName()).set("value.class", valueClass.getName());
    set("partitioner.class", HashPartitioner.class.getName()).set("optimize.local.fetch", false);
    service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext("/mapOutput", this::serve);
    service.start();
  }

  /** Keys and values are bare bytes, as Hive has them. */
  public static TezEdge likeHives() throws IOException {
    TezEdge edge = new TezEdge(BytesWritable.class, BytesWritable.class);
    edge.conf.setStrings(
        "io.serializations",
        TezBytesWritableSerialization.class.getName(),
        WritableSerialization.class.getName());
    return edge.set("key.comparator.class", TezBytesComparator.class.getName());
  }

  /** Takes the name without its {@code tez.runtime}. */
  public TezEdge set(String name, Object value) {
    conf.set("tez.runtime." + name, value.toString());
    return this;
  }

  public OutputSpec outputSpec(String name, String outputClass) throws IOException {
    return new OutputSpec(
        name, OutputDescriptor.create(outputClass).setUserPayload(payload()), partitions);
  }

  /** A producer without a final merge has an event for each spill. */
  private static boolean isLast(ByteBuffer output) throws IOException {
    DataMovementEventPayloadProto event =
        DataMovementEventPayloadProto.parseFrom(output.duplicate());
    return !event.hasSpillId() || event.getLastEvent();
  }

  public InputSpec inputSpec(String name, String inputClass) throws IOException {
    int sources = 0;
    for (ByteBuffer output : outputs) {
      sources += isLast(output) ? 1 : 0;
    }
    return new InputSpec(
        name, InputDescriptor.create(inputClass).setUserPayload(payload()), sources);
  }

  private UserPayload payload() throws IOException {
    return TezUtils.createUserPayloadFromConf(conf);
  }

  public TezTask task(List<InputSpec> inputs, List<OutputSpec> outputs) throws Exception {
    return new TezTask(
        new Configuration(), folder, service.getAddress().getPort(), inputs, outputs);
  }

  public TezTask producer(String outputClass) throws Exception {
    return task(Collections.emptyList(), Collections.singletonList(outputSpec("to", outputClass)));
  }

  public static KeyValuesWriter writer(TezTask task, String name) throws Exception {
    OrderedPartitionedKVOutput output =
        (OrderedPartitionedKVOutput) task.runtime.getOutputs().get(name);
    output.start();
    return output.getWriter();
  }

  /** Runs a whole producer, and keeps its output. */
  public TezTask produce(String outputClass, Producer records) throws Exception {
    try (TezTask task = producer(outputClass)) {
      records.into(writer(task, "to"));
      task.succeed();
      keepOutput(task);
      return task;
    }
  }

  public void keepOutput(TezTask task) {
    for (Event event : task.events) {
      if (event instanceof CompositeDataMovementEvent) {
        outputs.add(((CompositeDataMovementEvent) event).getUserPayload());
      }
    }
  }

  /** Takes an output in its folder from the event of a producer that had another service. */
  public void serveOutput(byte[] event) throws IOException {
    DataMovementEventPayloadProto.Builder served =
        DataMovementEventPayloadProto.parseFrom(event).toBuilder();
    outputs.add(
        ByteBuffer.wrap(served.setPort(service.getAddress().getPort()).build().toByteArray()));
  }

  /** Links the one output that there is, until {@code count} producers seem to have made it. */
  public void repeatOutput(int count) throws IOException {
    DataMovementEventPayloadProto first =
        DataMovementEventPayloadProto.parseFrom(outputs.get(0).duplicate());
    Path all = folder.resolve("output");
    while (outputs.size() < count) {
      String name = first.getPathComponent() + "_copy" + outputs.size();
      Files.createSymbolicLink(all.resolve(name), all.resolve(first.getPathComponent()));
      serveOutput(first.toBuilder().setPathComponent(name).build().toByteArray());
    }
  }

  public TezTask consumer(String inputClass) throws Exception {
    return task(Collections.singletonList(inputSpec("from", inputClass)), Collections.emptyList());
  }

  /** Tells a consumer's input of every output, so that it fetches its partition. */
  public OrderedGroupedInputLegacy fetch(TezTask task, String name, int partition)
      throws Exception {
    OrderedGroupedInputLegacy input =
        (OrderedGroupedInputLegacy) task.runtime.getInputs().get(name);
    List<Event> events = new ArrayList<>();
    int source = 0;
    for (ByteBuffer output : outputs) {
      events.add(DataMovementEvent.create(partition, source, 0, output.duplicate()));
      source += isLast(output) ? 1 : 0;
    }
    if (!events.isEmpty()) {
      input.handleEvents(events);
    }
    input.start();
    return input;
  }

  /** All files but the producers' outputs and their indexes. */
  public List<Path> strayFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.startsWith(folder.resolve("output")))
          .collect(Collectors.toList());
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    ShuffleServer.sendHeaders(exchange);
    String query = exchange.getRequestURI().getQuery();
    int partition = Integer.parseInt(query.replaceAll(".*reduce=(\\d+).*", "$1"));
    try (DataOutputStream out = new DataOutputStream(exchange.getResponseBody())) {
      for (String name : query.split("map=")[1].split(",")) {
        if (!send(name, partition, out)) {
          return;
        }
      }
    }
  }

  private boolean send(String name, int partition, DataOutputStream out) throws IOException {
    String path = folder.resolve("output").resolve(name).resolve("file.out").toString();
    try (RandomAccessFile index = new RandomAccessFile(path + ".index", "r");
        RandomAccessFile data = new RandomAccessFile(path, "r")) {
      index.seek(3L * Long.BYTES * partition);
      data.seek(index.readLong());
      long rawLength = index.readLong();
      byte[] stored = new byte[(int) index.readLong()];
      data.readFully(stored);
      new ShuffleHeader(name, stored.length, rawLength, partition).write(out);
      byte[] sent = tamperer.send(requests.merge(name + partition, 1, Integer::sum) - 1, stored);
      out.write(sent);
      return sent.length == stored.length;
    }
  }

  public void stopService() {
    service.stop(0);
  }

  @Override
  public void close() {
    stopService();
    FileUtil.fullyDelete(folder.toFile());
  }
}
