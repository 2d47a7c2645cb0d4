package dev.spillway.tez;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.ProcessStatus;
import dev.spillway.rig.TaskLog;
import dev.spillway.rig.TezEdge;
import dev.spillway.rig.TezTask;
import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.api.impl.InputSpec;
import org.apache.tez.runtime.api.impl.OutputSpec;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.apache.tez.runtime.library.api.KeyValuesWriter;
import org.apache.tez.runtime.library.output.UnorderedPartitionedKVOutput;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a task is granted, what it takes in a container, and what it leaves there. */
class MemoryTest {
  /** Together the requests pass the heap, so Tez scales them by the weights of their classes. */
  @Test
  void tezGrantsWhatItWouldGrantStock() throws Exception {
    List<String> grants = new ArrayList<>();
    for (boolean isStock : new boolean[] {true, false}) {
      try (TezEdge edge = Words.edge();
          TaskLog log = new TaskLog("org.apache.tez.runtime.common.resources")) {
        edge.produce(TezEdge.OUTPUT, new Words().next(1, 1));
        edge.set("io.sort.mb", 1000).set("unordered.output.buffer.size-mb", 1000);
        String unsorted = UnorderedPartitionedKVOutput.class.getName();
        List<OutputSpec> outputs =
            Arrays.asList(
                edge.outputSpec("to", isStock ? TezEdge.STOCK_OUTPUT : TezEdge.OUTPUT),
                edge.outputSpec("aside", unsorted));
        InputSpec input = edge.inputSpec("from", isStock ? TezEdge.STOCK_INPUT : TezEdge.INPUT);
        edge.task(Collections.singletonList(input), outputs).close();
        String line = log.toString().substring(log.toString().lastIndexOf("Allocations="));
        for (String name : Arrays.asList("from", "to", "aside")) {
          Matcher grant = Pattern.compile("\\[" + name + ":[^]]*:(\\d+):(\\d+)]").matcher(line);
          assertTrue(grant.find() && !grant.group(1).equals(grant.group(2)), line);
          grants.add(grant.group(2));
        }
      }
    }
    assertEquals(grants.subList(0, 3), grants.subList(3, 6));
  }

  private static ChildJvm container(Path folder, int heapMb) {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.builder.environment().put("CONTAINER_ID", "container_1_0001_01_000002");
    jvm.builder.environment().put("MALLOC_ARENA_MAX", "4");
    jvm.options.addAll(Arrays.asList("-Xmx" + heapMb + "m", "-XX:+ExitOnOutOfMemoryError"));
    return jvm;
  }

  @Test
  void aHundredTasksLeaveNothingBehind(@TempDir Path folder) throws Exception {
    ChildJvm jvm = container(folder, 96);
    // With a heap that is resident from the start, any growth is native.
    jvm.options.addAll(Arrays.asList("-Xms96m", "-XX:+AlwaysPreTouch", "-Xcheck:jni"));
    // The allocator would keep some freed buffers, which would pass for a leak.
    jvm.builder.environment().put("MALLOC_MMAP_THRESHOLD_", "32768");
    String printed = jvm.run(ManyTasks.class.getName());
    assertContains(printed, "nothing leaked");
    assertFalse(printed.contains("WARNING"), printed);
  }

  /** Tasks with a sorted input and output, of which some are given up or killed. */
  public static final class ManyTasks {
    public static void main(String[] none) throws Exception {
      try (TezEdge edge = Words.edge().set("task.memory", 100_000)) {
        Words words = new Words();
        for (int records : new int[] {1000, 1000, 1000, 1000, 1000, 1000, 20_000}) {
          edge.produce(TezEdge.OUTPUT, words.next(records, 100_000));
        }
        List<WeakReference<Object>> tasks = new ArrayList<>();
        run(edge, 20, tasks);
        long residentKb = residentKb();
        // The JVM and Tez start a pool's thread now and then.
        long threads = ProcessStatus.get("Threads") + 3;
        int files = new File("/proc/self/fd").list().length;
        run(edge, 100, tasks);
        // Threads and connections take a moment to leave the process.
        for (int wait = 0; wait < 50 && ProcessStatus.get("Threads") > threads; wait++) {
          Thread.sleep(100);
        }
        assertTrue(
            ProcessStatus.get("Threads") <= threads,
            "threads: " + Thread.getAllStackTraces().keySet());
        assertFalse(Thread.getAllStackTraces().keySet().toString().contains("spillway"));
        assertTrue(new File("/proc/self/fd").list().length <= files + 2, "descriptors");
        long grownKb = residentKb() - residentKb;
        assertTrue(grownKb < 6000, "resident: " + grownKb + " KB more");
        assertTrue(tasks.stream().filter(task -> task.get() != null).count() <= 1, "reachable");
        System.out.println("nothing leaked");
      }
    }

    /** Tez leaves native memory to the garbage collector. */
    private static long residentKb() throws Exception {
      System.gc();
      Thread.sleep(200);
      return ProcessStatus.get("VmRSS");
    }

    private static void run(TezEdge edge, int count, List<WeakReference<Object>> tasks)
        throws Exception {
      for (int number = 0; number < count; number++) {
        try (TezTask task =
            edge.task(
                Collections.singletonList(edge.inputSpec("from", TezEdge.INPUT)),
                Collections.singletonList(edge.outputSpec("to", TezEdge.OUTPUT)))) {
          tasks.add(new WeakReference<>(task.runtime));
          KeyValuesReader reader = edge.fetch(task, "from", 0).getReader();
          KeyValuesWriter writer = TezEdge.writer(task, "to");
          for (int left = number % 3 == 0 ? -1 : 20_000; left != 0 && reader.next(); left--) {
            for (Object value : reader.getCurrentValues()) {
              writer.write(reader.getCurrentKey(), value);
              writer.write(reader.getCurrentKey(), value);
            }
          }
          assertEquals(1, task.spillwayCounter("NATIVE_TASKS"));
          assertEquals(1, task.spillwayCounter("NATIVE_REDUCES"));
          if (number % 3 == 0) {
            task.succeed();
          } else if (number % 3 == 1) {
            Thread.currentThread().interrupt();
          }
        }
        assertEquals(Collections.emptyList(), edge.strayFiles());
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"1, 1, Parallel", "6, 4, Parallel", "6, 4, G1"})
  void aTaskFitsWhereStocksDoes(int inputs, int outputs, String collector, @TempDir Path folder)
      throws Exception {
    long[] peakKb = new long[2];
    for (int side = 0; side < 2; side++) {
      ChildJvm jvm = container(folder, 400);
      jvm.options.set(jvm.options.indexOf("-XX:+UseSerialGC"), "-XX:+Use" + collector + "GC");
      // A container must have room for all of its heap.
      jvm.options.addAll(Arrays.asList("-Xms400m", "-XX:+AlwaysPreTouch"));
      String printed = jvm.run(BusyTask.class.getName(), "" + side, "" + inputs, "" + outputs);
      assertContains(printed, "native edges " + side * (inputs + outputs) + ", peak ");
      peakKb[side] = Long.parseLong(printed.replaceAll("(?s).*peak (\\d+).*", "$1"));
    }
    assertTrue(peakKb[1] <= peakKb[0] + (16 << 10), Arrays.toString(peakKb));
  }

  /** Copies 120 MB from each input to the outputs, on stock (0) or on Spillway (1). */
  public static final class BusyTask {
    public static void main(String[] arguments) throws Exception {
      boolean isStock = arguments[0].equals("0");
      try (TezEdge edge = TezEdge.likeHives().set("io.sort.mb", 100)) {
        Random random = new Random(1);
        edge.produce(
            TezEdge.STOCK_OUTPUT,
            writer -> {
              for (int record = 0; record < 10_000; record++) {
                byte[] key = Long.toString(random.nextLong()).getBytes();
                writer.write(new BytesWritable(key), new BytesWritable(new byte[180]));
              }
            });
        edge.repeatOutput(60);
        List<InputSpec> inputs = new ArrayList<>();
        List<OutputSpec> outputs = new ArrayList<>();
        while (inputs.size() < Integer.parseInt(arguments[1])) {
          inputs.add(
              edge.inputSpec("i" + inputs.size(), isStock ? TezEdge.STOCK_INPUT : TezEdge.INPUT));
        }
        while (outputs.size() < Integer.parseInt(arguments[2])) {
          outputs.add(
              edge.outputSpec(
                  "o" + outputs.size(), isStock ? TezEdge.STOCK_OUTPUT : TezEdge.OUTPUT));
        }
        try (TezTask task = edge.task(inputs, outputs)) {
          copy(edge, task, inputs.size(), outputs.size());
          task.succeed();
          long edges =
              task.spillwayCounter("NATIVE_TASKS") + task.spillwayCounter("NATIVE_REDUCES");
          System.out.println("native edges " + edges + ", peak " + ProcessStatus.get("VmHWM"));
        }
      }
    }

    private static void copy(TezEdge edge, TezTask task, int inputs, int outputs) throws Exception {
      List<KeyValuesWriter> writers = new ArrayList<>();
      List<KeyValuesReader> readers = new ArrayList<>();
      while (writers.size() < outputs) {
        writers.add(TezEdge.writer(task, "o" + writers.size()));
      }
      while (readers.size() < inputs) {
        readers.add(edge.fetch(task, "i" + readers.size(), 0).getReader());
      }
      for (int turn = 0; readers.get(turn % inputs).next(); turn++) {
        KeyValuesReader reader = readers.get(turn % inputs);
        for (Object value : reader.getCurrentValues()) {
          writers.get(turn % outputs).write(reader.getCurrentKey(), value);
        }
      }
    }
  }
}
