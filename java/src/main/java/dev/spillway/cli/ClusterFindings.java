package dev.spillway.cli;

import dev.spillway.internal.probe.NodeFacts;
import dev.spillway.internal.probe.NodeFacts.Fact;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;

/** What the nodes have reported. Nodes that report the same share their lines. */
final class ClusterFindings {
  final List<String> lines = new ArrayList<>();
  final List<String> problems = new ArrayList<>();

  /** {@code sites} are the plug-ins that the site's files give every job. */
  ClusterFindings(ProbeJob probe, PlugIns sites) {
    Map<String, NodeFacts> reached = new TreeMap<>();
    for (NodeFacts facts : probe.facts) {
      // Of two tasks on one node, one that has found a problem counts.
      reached.merge(facts.get(Fact.NODE), facts, (one, two) -> one.hasProblem() ? one : two);
    }
    Set<String> all = new TreeSet<>(reached.keySet());
    probe.nodes.forEach(node -> all.add(node.getNodeId().toString()));
    add("Cluster", probe.id() + " reached " + reached.size() + " of " + all.size() + " nodes");
    addReached(reached);

    List<String> failing = new ArrayList<>();
    List<String> lackingJar = new ArrayList<>();
    reached.forEach(
        (name, facts) -> {
          if (facts.hasProblem()) {
            failing.add(name);
          }
          if (sites.includeOurs() && facts.get(Fact.INSTALLED_JAR).isEmpty()) {
            lackingJar.add(name);
          }
        });
    List<String> missed = new ArrayList<>();
    for (NodeReport node : probe.nodes) {
      String name = node.getNodeId().toString();
      if (!reached.containsKey(name)) {
        add("Unreached", name + ": " + whyUnreached(node, probe));
        if (node.getNodeState() == NodeState.RUNNING) {
          missed.add(name);
        }
      }
    }
    problems.addAll(probe.failures);
    addProblem("Spillway cannot run natively on", failing);
    addProblem("The site's files name Spillway, so tasks fail for lack of its jar on", lackingJar);
    addProblem("These nodes run tasks, but were not checked:", missed);
  }

  private void addReached(Map<String, NodeFacts> reached) {
    Map<List<String>, List<String>> namesByLines = new LinkedHashMap<>();
    reached.forEach(
        (name, facts) ->
            namesByLines.computeIfAbsent(describe(facts), same -> new ArrayList<>()).add(name));
    namesByLines.forEach(
        (description, names) -> {
          add("Nodes", String.join(", ", names));
          description.forEach(line -> lines.add("  " + line));
        });
  }

  private static List<String> describe(NodeFacts facts) {
    String jar = facts.get(Fact.INSTALLED_JAR);
    return Arrays.asList(
        Diagnosis.line(
            "Library",
            facts.hasProblem()
                ? "FAILS: " + facts.get(Fact.PROBLEM)
                : "loads and passes the self-test, version " + facts.get(Fact.VERSION)),
        Diagnosis.line("Jar", jar.isEmpty() ? "none installed, so doctor sent its own" : jar),
        Diagnosis.line("Java", facts.get(Fact.JAVA)),
        Diagnosis.line("GC", facts.get(Fact.GARBAGE_COLLECTORS)),
        Diagnosis.line("Memory", facts.get(Fact.MEMORY)));
  }

  private static String whyUnreached(NodeReport node, ProbeJob probe) {
    long nodeMb = node.getCapability().getMemorySize();
    if (node.getNodeState() != NodeState.RUNNING) {
      String health = node.getHealthReport();
      return "it is "
          + node.getNodeState()
          + (health == null || health.isEmpty() ? "" : ": " + health);
    } else if (nodeMb < probe.conf.getInt(MRJobConfig.MAP_MEMORY_MB, 0)) {
      return "its " + nodeMb + " MB are less than " + MRJobConfig.MAP_MEMORY_MB;
    } else if (node.getNodeLabels() != null && !node.getNodeLabels().isEmpty()) {
      return "no task reported from it; it has the labels " + node.getNodeLabels();
    }
    return "no task reported from it; YARN places tasks where there is room";
  }

  private void add(String topic, String finding) {
    lines.add(Diagnosis.line(topic, finding));
  }

  private void addProblem(String start, List<String> names) {
    if (!names.isEmpty()) {
      problems.add(start + " " + String.join(", ", names));
    }
  }
}
