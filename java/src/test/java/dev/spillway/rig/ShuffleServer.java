package dev.spillway.rig;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.SecretKey;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleHeader;

/** Serves map outputs on loopback as a NodeManager does, and lets a test get in the way. */
public final class ShuffleServer implements AutoCloseable {
  static final SecretKey SECRET = JobTokenSecretManager.createSecretKey(new byte[16]);

  public interface Tamperer {
    /** Returns the bytes to send for a segment. Fewer than it has cut the connection. */
    byte[] send(TaskAttemptID map, int earlierRequests, byte[] stored)
        throws IOException, InterruptedException;
  }

  public volatile Tamperer tamperer = (map, earlierRequests, stored) -> stored;

  private final MapOutputs maps;
  private final List<HttpServer> hosts = new ArrayList<>();
  private final List<TaskCompletionEvent> events = new CopyOnWriteArrayList<>();
  private final Map<TaskAttemptID, AtomicInteger> requests = new ConcurrentHashMap<>();

  /** The first attempts of the maps have ended, and take turns among the hosts. */
  public ShuffleServer(MapOutputs maps, int hostCount) throws IOException {
    this.maps = maps;
    while (hosts.size() < hostCount) {
      HttpServer host =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      host.createContext("/mapOutput", this::serve);
      host.start();
      hosts.add(host);
    }
    for (int map = 0; map < maps.files.size(); map++) {
      announce(ReduceTaskRig.mapAttempt(map, 0), map % hostCount);
    }
  }

  public void announce(TaskAttemptID map, int host) {
    InetSocketAddress address = hosts.get(host).getAddress();
    TaskCompletionEvent event =
        new TaskCompletionEvent(
            events.size(),
            map,
            map.getTaskID().getId(),
            true,
            TaskCompletionEvent.Status.SUCCEEDED,
            "http://localhost:" + address.getPort());
    // The reducer judges a stall by how long the maps took.
    event.setTaskRunTime(600_000);
    events.add(event);
  }

  TaskCompletionEvent[] events(int from, int most) {
    return events.stream().skip(from).limit(most).toArray(TaskCompletionEvent[]::new);
  }

  /** Answers as a service that knows the job's secret. */
  static void sendHeaders(HttpExchange exchange) throws IOException {
    String hash = exchange.getRequestHeaders().getFirst(SecureShuffleUtils.HTTP_HEADER_URL_HASH);
    Headers headers = exchange.getResponseHeaders();
    headers.add(
        SecureShuffleUtils.HTTP_HEADER_REPLY_URL_HASH,
        SecureShuffleUtils.hashFromString(hash, SECRET));
    headers.add(ShuffleHeader.HTTP_HEADER_NAME, ShuffleHeader.DEFAULT_HTTP_HEADER_NAME);
    headers.add(ShuffleHeader.HTTP_HEADER_VERSION, ShuffleHeader.DEFAULT_HTTP_HEADER_VERSION);
    exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, 0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    sendHeaders(exchange);
    try (DataOutputStream out = new DataOutputStream(exchange.getResponseBody())) {
      for (String name : exchange.getRequestURI().getQuery().split("map=")[1].split(",")) {
        if (!send(TaskAttemptID.forName(name), out)) {
          return;
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean send(TaskAttemptID map, DataOutputStream out)
      throws IOException, InterruptedException {
    Path file = maps.files.get(map.getTaskID().getId());
    long rawLength =
        ByteBuffer.wrap(Files.readAllBytes(MapOutputs.indexOf(file))).getLong(Long.BYTES);
    byte[] stored = Files.readAllBytes(file);
    new ShuffleHeader(map.toString(), stored.length, rawLength, 0).write(out);
    out.flush();
    byte[] sent =
        tamperer.send(
            map,
            requests.computeIfAbsent(map, first -> new AtomicInteger()).getAndIncrement(),
            stored);
    out.write(sent);
    return sent.length == stored.length;
  }

  @Override
  public void close() {
    hosts.forEach(host -> host.stop(0));
  }
}
