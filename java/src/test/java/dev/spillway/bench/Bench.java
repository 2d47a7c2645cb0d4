package dev.spillway.bench;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.MapTaskRig;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;

/** {@code scripts/bench}: the collectors take turns on each workload, each in a fresh JVM. */
public final class Bench {
  static final String STOCK = "stock";
  static final String SPILLWAY = "Spillway";

  private static final String NO_SORT = "no-sort";
  private static final long SEED = 20_260_101;

  /** It takes minutes on the other collectors, and is compared only with Spillway's own tera. */
  private static final String SPILLWAY_ONLY = "tera-10x";

  private final Map<String, String> collectors = new LinkedHashMap<>();
  private final List<String> workloads = new ArrayList<>();
  private final Results results = new Results();
  private final ChildJvm jvm;
  private String peer;
  private int rounds = 3;

  private Bench() throws IOException {
    jvm = new ChildJvm(Files.createTempDirectory("bench"));
    jvm.options.add("-Xmx2g");
    // A workload that names YARN as its framework is then in a container.
    jvm.builder.environment().put("CONTAINER_ID", "container_1_0001_01_000002");
  }

  /** Takes the folder for the results, the caller's folder, and then the script's arguments. */
  public static void main(String[] arguments) throws Exception {
    Bench bench = new Bench();
    try {
      bench.parse(Paths.get(arguments[1]), Arrays.asList(arguments).listIterator(2));
    } catch (IllegalArgumentException | NoSuchElementException wrong) {
      String cause =
          wrong.getMessage() == null ? "the last option needs a value" : wrong.getMessage();
      System.err.println("bench: " + cause + " (see --help)");
      System.exit(2);
    }
    for (String workload : bench.workloads) {
      bench.measure(workload);
    }
    bench.report(Paths.get(arguments[0]));
  }

  private void parse(Path callerFolder, Iterator<String> arguments) {
    collectors.put(STOCK, MapTaskRig.STOCK);
    boolean alone = false;
    while (arguments.hasNext()) {
      String argument = arguments.next();
      if (argument.equals("--rounds")) {
        rounds = Integer.parseInt(arguments.next());
        require(rounds > 0, "--rounds must be at least 1");
      } else if (argument.equals("--alone")) {
        alone = true;
      } else if (argument.equals("--peer")) {
        String[] nameAndClass = arguments.next().split("=", 2);
        require(nameAndClass.length == 2, "--peer takes NAME=CLASS");
        peer = nameAndClass[0];
        collectors.put(peer, nameAndClass[1]);
      } else if (argument.equals("--peer-jar")) {
        jvm.classPath += File.pathSeparator + callerFolder.resolve(arguments.next());
      } else if (argument.equals("--peer-library-path")) {
        jvm.options.add("-Djava.library.path=" + callerFolder.resolve(arguments.next()));
      } else if (argument.equals("--java-option")) {
        jvm.options.add(arguments.next());
      } else {
        require(
            Workloads.ALL.containsKey(argument),
            "no workload " + argument + " among " + Workloads.ALL.keySet());
        workloads.add(argument);
      }
    }
    collectors.put(NO_SORT, NoSortCollector.class.getName());
    if (alone) {
      collectors.clear();
    }
    collectors.put(SPILLWAY, MapTaskRig.SPILLWAY);
    if (workloads.isEmpty()) {
      workloads.addAll(Workloads.ALL.keySet());
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private void measure(String name) throws IOException, InterruptedException {
    Workload workload = Workloads.ALL.get(name).get();
    Input input = workload.generate(new SplittableRandom(SEED));
    Digest digest = Digest.ofInput(workload, input);
    Path file = jvm.folder.resolve("input");
    input.save(file);
    // Spills, output and buffer.
    long primed = 2 * digest.bytes + (200 << 20);
    for (int round = 0; round <= rounds; round++) {
      for (Map.Entry<String, String> collector : collectors.entrySet()) {
        if (!name.equals(SPILLWAY_ONLY) || collector.getKey().equals(SPILLWAY)) {
          String printed =
              jvm.run(
                  Trial.class.getName(),
                  name,
                  collector.getValue(),
                  file.toString(),
                  "" + digest.total,
                  "" + primed);
          record(name, collector.getKey(), round, printed);
        }
      }
    }
    Files.delete(file);
  }

  private void record(String workload, String collector, int round, String printed)
      throws IOException {
    String trial =
        workload + ", " + (round == 0 ? "uncounted round" : "round " + round) + ", " + collector;
    for (String line : printed.split("\n")) {
      if (line.startsWith(Trial.MEASURED)) {
        String[] figures = line.split(" ");
        System.err.printf(
            "%s: %.2f s, %.2f s of CPU%n",
            trial, Long.parseLong(figures[1]) / 1e9, Long.parseLong(figures[2]) / 1e9);
        if (round > 0) {
          results.add(workload, collector, line.substring(Trial.MEASURED.length()));
        }
        return;
      }
    }
    if (!collector.equals(peer)) {
      throw new IOException(trial + " failed:\n" + printed);
    }
    System.err.println(
        trial + (printed.contains(Trial.REFUSED) ? ": refuses the job" : " failed:\n" + printed));
  }

  private void report(Path folder) throws IOException {
    List<String> rivals = new ArrayList<>(collectors.keySet());
    rivals.removeAll(Arrays.asList(SPILLWAY, NO_SORT));
    String table = Table.of(results, collectors.keySet(), rivals);
    List<String> charted = new ArrayList<>(rivals);
    charted.add(SPILLWAY);
    Collections.reverse(charted);
    Files.createDirectories(folder);
    Files.write(folder.resolve("results.md"), table.getBytes(StandardCharsets.UTF_8));
    Files.write(
        folder.resolve("speed.svg"), Chart.of(results, charted).getBytes(StandardCharsets.UTF_8));
    System.out.println("\n" + table + "\nThe table and its chart are in " + folder);
  }
}
