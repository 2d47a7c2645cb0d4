package dev.spillway.bench;

import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.ReduceTaskRig;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.MRConfig;

/**
 * {@code scripts/bench}: the collectors, or the merges, take turns on each workload, each in a
 * fresh JVM.
 */
public final class Bench {
  static final String STOCK = "stock";
  static final String SPILLWAY = "Spillway";

  private static final String NO_SORT = "no-sort";
  private static final String NO_MERGE = "no-merge";
  private static final String CONTAINER = "CONTAINER_ID";
  private static final long SEED = 20_260_101;

  /** These take minutes on the others, and are compared only with Spillway's own tera. */
  private static final String SPILLWAY_ONLY = "-10x";

  /**
   * Stock's merge can run out of memory in a heap that has yet to grow, since G1 leaves gaps
   * between its arrays. In a local job only stock's collector grows the heap beforehand.
   */
  private static final String WHOLE_HEAP = "-Xms820m";

  private final Map<String, String> collectors = new LinkedHashMap<>();
  private final Map<String, String> merges = new LinkedHashMap<>();
  private final Map<String, String> jobs = new LinkedHashMap<>();
  private final Map<String, String> edges = new LinkedHashMap<>();
  private final List<String> workloads = new ArrayList<>();
  private final Results results = new Results();
  private final ChildJvm jvm;
  private String peer;
  private int rounds = 3;

  private Bench() throws IOException {
    jvm = new ChildJvm(Files.createTempDirectory("bench"));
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
    try {
      for (String workload : bench.workloads) {
        bench.measure(workload);
      }
    } finally {
      // A trial that fails hours into a run must not cost the figures before it.
      bench.report(Paths.get(arguments[0]));
    }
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
      } else if (argument.equals("--one-core")) {
        jvm.launcher.addAll(Arrays.asList("taskset", "--cpu-list", "0"));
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
            allWorkloads().contains(argument),
            "no workload " + argument + " among " + allWorkloads());
        workloads.add(argument);
      }
    }
    collectors.put(NO_SORT, NoSortCollector.class.getName());
    merges.put(STOCK, ReduceTaskRig.STOCK);
    merges.put(ReduceTrial.TUNED, ReduceTrial.TUNED);
    merges.put(NO_MERGE, NoMergeShuffle.class.getName());
    if (alone) {
      collectors.clear();
      merges.clear();
    } else {
      edges.put(STOCK, STOCK);
      jobs.put(STOCK, STOCK);
      jobs.put(JobTrial.COLLECTOR, JobTrial.COLLECTOR);
    }
    edges.put(SPILLWAY, SPILLWAY);
    jobs.put(SPILLWAY, SPILLWAY);
    merges.put(SPILLWAY, ReduceTaskRig.SPILLWAY);
    collectors.put(SPILLWAY, MapTaskRig.SPILLWAY);
    if (workloads.isEmpty()) {
      workloads.addAll(allWorkloads());
    }
  }

  private static List<String> allWorkloads() {
    List<String> names = new ArrayList<>(Workloads.ALL.keySet());
    names.addAll(ReduceWorkload.ALL.keySet());
    names.addAll(JobWorkload.NAMES);
    names.addAll(TezWorkload.OUTPUTS);
    names.addAll(TezWorkload.INPUTS);
    return names;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private void measure(String name) throws Exception {
    Path input = jvm.folder.resolve("input");
    SplittableRandom random = new SplittableRandom(SEED);
    jvm.builder.environment().remove(CONTAINER);
    if (JobWorkload.NAMES.contains(name)) {
      long size = JobWorkload.named(name).write(Files.createDirectory(input), random);
      takeTurns(name, jobs, JobTrial.class, input, "", 3 * size);
    } else if (name.startsWith("tez-")) {
      long size = new TezWorkload(name).write(Files.createDirectory(input), random);
      enterContainer();
      takeTurns(name, edges, TezTrial.class, input, "", size);
    } else if (ReduceWorkload.ALL.containsKey(name)) {
      Digest digest = ReduceWorkload.ALL.get(name).write(Files.createDirectory(input), random);
      enterContainer();
      takeTurns(name, merges, ReduceTrial.class, input, "" + digest.total, digest.bytes);
    } else {
      Workload workload = Workloads.ALL.get(name).get();
      Input records = workload.generate(random);
      Digest digest = Digest.ofInput(workload, records);
      records.save(input);
      if (MRConfig.YARN_FRAMEWORK_NAME.equals(workload.job().get(MRConfig.FRAMEWORK_NAME))) {
        enterContainer();
      }
      takeTurns(name, collectors, Trial.class, input, "" + digest.total, 2 * digest.bytes);
    }
    FileUtil.fullyDelete(input.toFile());
  }

  private void enterContainer() {
    jvm.builder.environment().put(CONTAINER, "container_1_0001_01_000002");
  }

  /** {@code written} is about how many bytes a trial has on disk at once. */
  private void takeTurns(
      String name,
      Map<String, String> contenders,
      Class<?> trial,
      Path input,
      String digest,
      long written)
      throws IOException, InterruptedException {
    // The default container's heap, or one that holds a map task's input too.
    boolean holdsInput = contenders == collectors || TezWorkload.OUTPUTS.contains(name);
    jvm.options.add(0, holdsInput ? "-Xmx2g" : "-Xmx820m");
    Set<String> jobOutputs = new HashSet<>();
    for (int round = 0; round <= rounds; round++) {
      for (Map.Entry<String, String> contender : contenders.entrySet()) {
        // One contender is enough to bring the input and the jars into the page cache.
        if (round > 0 && !name.endsWith(SPILLWAY_ONLY) || contender.getKey().equals(SPILLWAY)) {
          // A merge is checked while it runs, and so only in the uncounted round.
          String checked = contenders == merges && round > 0 ? "" : digest;
          String primed = "" + (written + (200 << 20));
          if (contender.getKey().equals(JobTrial.COLLECTOR)) {
            jvm.options.add(WHOLE_HEAP);
          }
          String printed =
              jvm.run(
                  trial.getName(), name, contender.getValue(), input.toString(), checked, primed);
          jvm.options.remove(WHOLE_HEAP);
          record(name, contender.getKey(), round, printed);
          Stream.of(printed.split("\n"))
              .filter(line -> line.startsWith(JobTrial.OUTPUT))
              .forEach(jobOutputs::add);
        }
      }
    }
    if (jobOutputs.size() > 1) {
      throw new IOException("the outputs of " + name + " differ");
    }
    jvm.options.remove(0);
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
    if (!collector.equals(peer)
        && !(collector.equals(NO_MERGE) && printed.contains(Trial.REFUSED))) {
      throw new IOException(trial + " failed:\n" + printed);
    }
    System.err.println(
        trial + (printed.contains(Trial.REFUSED) ? ": refuses the job" : " failed:\n" + printed));
  }

  private static List<String> rivals(Map<String, String> contenders) {
    List<String> rivals = new ArrayList<>(contenders.keySet());
    rivals.removeAll(Arrays.asList(SPILLWAY, NO_SORT, NO_MERGE));
    return rivals;
  }

  private void report(Path folder) throws IOException {
    String table =
        Table.of(
                results,
                Workloads.ALL.keySet(),
                collectors.keySet(),
                rivals(collectors),
                Workloads.HEADLINE)
            + Table.of(
                results,
                ReduceWorkload.ALL.keySet(),
                merges.keySet(),
                rivals(merges),
                ReduceWorkload.HEADLINE)
            + Table.of(
                results, JobWorkload.NAMES, jobs.keySet(), rivals(jobs), JobWorkload.HEADLINE)
            + Table.of(
                results, TezWorkload.OUTPUTS, edges.keySet(), rivals(edges), TezWorkload.OUTPUTS)
            + Table.of(
                results, TezWorkload.INPUTS, edges.keySet(), rivals(edges), TezWorkload.INPUTS)
            + Table.growth(results, "tera-10x", "tera")
            + Table.growth(results, "reduce-10x", "reduce-tera");
    List<String> charted = rivals(collectors);
    charted.add(SPILLWAY);
    Collections.reverse(charted);
    Files.createDirectories(folder);
    Files.write(folder.resolve("results.md"), table.getBytes(StandardCharsets.UTF_8));
    Files.write(
        folder.resolve("speed.svg"), Chart.of(results, charted).getBytes(StandardCharsets.UTF_8));
    System.out.println("\n" + table + "\nThe table and its chart are in " + folder);
  }
}
