package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.internal.engine.MemoryPlan;
import dev.spillway.internal.mapreduce.TaskPlan;
import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.NameAndTime;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.ReduceTaskRig;
import dev.spillway.rig.TaskLog;
import java.util.BitSet;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings as people type them, right and wrong, and the limits. */
class SettingsTest {
  private static final Feed WORDS = Feed.of(60_000, 2, Awkward::text);

  @ParameterizedTest
  @CsvSource({
    "mapreduce.task.io.sort.mb, 2048, from 1 to 2047",
    "mapreduce.task.io.sort.mb, 0, from 1 to 2047",
    "mapreduce.task.io.sort.mb, 100m, a whole number",
    "spillway.buffer.mb, -1, from 1 to 2047",
    "mapreduce.job.reduces, 16777217, from 1 to 16777216",
    "mapreduce.map.sort.spill.percent, 80, at most 1",
    "mapreduce.map.sort.spill.percent, most, at most 1",
    "mapreduce.task.io.sort.factor, ten, a whole number",
    "mapreduce.task.spill.files.count.limit, -2, from -1",
    "spillway.fallback, nope, true or false",
    "spillway.counters, 0, true or false",
    "zlib.compress.level, 11, BEST_SPEED"
  })
  void aMistakeFailsInitAndNamesTheSetting(String name, String value, String advice)
      throws Exception {
    JobConf job = Outcome.job(Text.class, 2, "spillway.fallback", "true", name, value);
    job.setCompressMapOutput(true);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      assertFailsWith(() -> rig.open(MapTaskRig.SPILLWAY), name, value, advice);
    }
  }

  @Test
  void spacesAndLetterCaseDoNotMatter() throws Exception {
    JobConf job =
        Outcome.job(
            Text.class,
            2,
            "mapreduce.task.io.sort.mb",
            " 100 ",
            "spillway.buffer.mb",
            "\n  1\n",
            "spillway.fallback",
            " False ",
            "mapreduce.map.sort.spill.percent",
            " 0.5 ",
            "mapreduce.map.output.compress",
            " TRUE ",
            "zlib.compress.level",
            " best_speed ");
    TaskPlan plan = new TaskPlan(job, TaskType.MAP);
    assertEquals(1, plan.memory(true).bufferMb);
    assertEquals(1, plan.codec.level);
    assertEquals(0.5f, plan.config.spillShare);
    assertFalse(plan.settings.mayFallBack);
  }

  @Test
  void aClassWithoutASerializationIsNamed() {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(BitSet.class);
    assertFailsWith(() -> Outcome.ofSpillway(job, WORDS), "java.util.BitSet", "io.serializations");
  }

  @Test
  void theLimitOnSpillsIsHonoured() {
    JobConf job = Outcome.job(Text.class, 2, "mapreduce.task.spill.files.count.limit", "1");
    assertFailsWith(() -> Outcome.ofSpillway(job, WORDS), "Too many spill files");
  }

  @Test
  void aSmallerBufferDoesNotBreakALimitThatStockKeeps() throws Exception {
    JobConf job = Outcome.job(Text.class, 2, "mapreduce.task.spill.files.count.limit", "1");
    job.setInt(MRJobConfig.IO_SORT_MB, 20);
    job.setInt("spillway.buffer.mb", 1);
    Agreement.withStock(job, Feed.of(200_000, 2, random -> new Text("" + random.nextLong())));
  }

  @Test
  void ourCountersCanBeSwitchedOff() throws Exception {
    try (MapTaskRig rig =
        new MapTaskRig(Outcome.job(NameAndTime.class, 1, "spillway.counters", "false"))) {
      rig.run(MapTaskRig.SPILLWAY, Feed.of(10, 1, Awkward::nameAndTime));
      assertEquals(10, new Outcome(rig).rows.size());
      assertEquals(
          0, rig.spillwayCounter("NATIVE_TASKS") + rig.spillwayCounter("JAVA_ORDER_TASKS"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.job.heap.memory-mb.ratio, 80",
    "mapreduce.job.heap.memory-mb.ratio, 1.2",
    "mapreduce.job.heap.memory-mb.ratio, 0",
    "mapreduce.map.sort.spill.percent, NaN",
    "bzip2.compress.blocksize, 900",
    "bzip2.compress.workfactor, high"
  })
  void whatStockForgivesIsForgiven(String name, String value) throws Exception {
    JobConf job = CodecTest.compressing(Outcome.job(Text.class, 2, name, value), "BZip2");
    job.set(MRConfig.FRAMEWORK_NAME, "yarn");
    Feed feed = Feed.of(20, 2, Awkward::text);
    Agreement.assertSameRecords(
        Outcome.ofStock(job, feed).rows, Outcome.ofSpillway(job, feed).rows);
  }

  @ParameterizedTest
  @CsvSource({"'', true, 100, true", "'', false, 100, false", "40, true, 40, false"})
  void aTaskInAContainerBorrowsUnlessItHasItsOwnBound(
      String ownBound, boolean isInContainer, int bufferMb, boolean borrows) throws Exception {
    JobConf job =
        Outcome.job(Text.class, 1, MRJobConfig.IO_SORT_MB, "100", "spillway.buffer.mb", ownBound);
    MemoryPlan plan = new TaskPlan(job, TaskType.MAP).memory(isInContainer);
    assertEquals(bufferMb, plan.bufferMb);
    assertEquals(borrows, plan.borrows);
  }

  @Test
  void allCountersAndTheClosingLinesShowWhereTheTimeWent() throws Exception {
    JobConf job =
        Outcome.job(NameAndTime.class, 1, MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    Feed feed = Feed.of(100_000, 1, Awkward::nameAndTime);
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(MapTaskRig.SPILLWAY, feed);
      assertEquals(0, rig.spillwayCounter("SPILLS") + rig.spillwayCounter("INFERRED_ORDER_TASKS"));
    }
    job.set("spillway.counters", " All ");
    job.set("spillway.buffer.mb", "1");
    job.setInt(MRJobConfig.IO_SORT_MB, 2);
    try (MapTaskRig rig = new MapTaskRig(job);
        MapOutputs maps = new MapOutputs(job);
        TaskLog log = new TaskLog()) {
      rig.run(MapTaskRig.SPILLWAY, feed);
      for (String name :
          "SPILLS SORT_MILLIS COMBINE_MILLIS WRITE_MILLIS MERGE_MILLIS MAP_WAIT_MILLIS INFERRED_ORDER_TASKS REDUCED_BUFFER_TASKS"
              .split(" ")) {
        assertTrue(rig.spillwayCounter(name) > 0, name);
      }
      assertContains(
          log.toString(),
          rig.spillwayCounter("SPILLS")
              + " spills; sorting "
              + rig.spillwayCounter("SORT_MILLIS")
              + " ms",
          "the mapper waited");
      maps.take(rig);
      try (ReduceTaskRig reducer = new ReduceTaskRig(maps.repeatUpTo(4))) {
        reducer.run(ReduceTaskRig.SPILLWAY);
        assertContains(
            log.toString(),
            "the reducer waited " + reducer.spillwayCounter("REDUCE_WAIT_MILLIS") + " ms");
        assertTrue(reducer.spillwayCounter("MERGE_MILLIS") > 0);
        assertEquals(1, reducer.spillwayCounter("INFERRED_ORDER_REDUCES"));
      }
    }
  }
}
