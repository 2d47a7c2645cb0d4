package dev.spillway;

import static dev.spillway.rig.Messages.assertFailsWith;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Feed;
import dev.spillway.rig.MapOutputs;
import dev.spillway.rig.MapTaskRig;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OutputReader;
import dev.spillway.rig.ReduceTaskRig;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongToIntFunction;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Sizes at which 32-bit offsets overflow. They need 12 GB of memory, so only the soak runs them.
 */
@Tag("gigabytes")
class GigabyteTest {
  private static JobConf job(int bufferMb) {
    JobConf job =
        Outcome.job(
            LongWritable.class,
            1,
            MRJobConfig.IO_SORT_MB,
            "" + bufferMb,
            MRJobConfig.MAP_SORT_SPILL_PERCENT,
            "1.0");
    job.setMapOutputValueClass(BytesWritable.class);
    return job;
  }

  /** Collects the keys below a prime in a scattered order, each with a value that repeats it. */
  private static void check(JobConf job, int prime, int copies, LongToIntFunction valueSize)
      throws Exception {
    try (MapTaskRig rig = new MapTaskRig(job)) {
      rig.run(
          MapTaskRig.SPILLWAY,
          collector -> {
            for (long record = 0; record < (long) prime * copies; record++) {
              long key = record * 7919 % prime;
              byte[] value = new byte[valueSize.applyAsInt(key)];
              ByteBuffer.wrap(value).putLong(value.length - Long.BYTES, key);
              collector.collect(new LongWritable(key), new BytesWritable(value), 0);
            }
          });
      AtomicLong read = new AtomicLong();
      OutputReader.read(
          rig,
          (partition, key, value) -> {
            long expected = read.getAndIncrement() / copies;
            assertEquals(expected, key.readLong());
            assertEquals(valueSize.applyAsInt(expected), value.readInt());
            assertEquals(
                expected,
                WritableComparator.readLong(value.getData(), value.getLength() - Long.BYTES));
          });
      assertEquals((long) prime * copies, read.get());
      assertTrue(rig.counter(TaskCounter.SPILLED_RECORDS) > read.get());
      assertEquals(1, rig.spillwayCounter("NATIVE_TASKS"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1280, 2047})
  void theLargestBuffersFilledPastTheirEnd(int bufferMb) throws Exception {
    check(job(bufferMb), 2_500_009, 1, key -> 1000);
  }

  @Test
  void theLargestBufferFilledWithRepeatedKeys() throws Exception {
    check(job(2047), 1009, 60_000, key -> 12);
  }

  @Test
  void aValueJustOverOneGibibyte() throws Exception {
    check(job(100), 200_003, 1, key -> key == 100_000 ? (1 << 30) + 9 : 1000);
  }

  @Test
  void aRecordPastTheLimitIsRefusedAlone() throws Exception {
    Feed feed =
        collector -> {
          BytesWritable huge = new BytesWritable(new byte[2002 << 20]);
          assertFailsWith(
              () -> collector.collect(new LongWritable(), huge, 0), "limit of 2000 MiB");
          collector.collect(new LongWritable(), new BytesWritable(), 0);
        };
    assertEquals(1, Outcome.ofSpillway(job(100), feed).rows.size());
  }

  /** TEZ-3212 is the value of 2^30 bytes. */
  @Test
  void aReducerTakesASegmentOverTwoGibibytesWithAValueOfOne() throws Exception {
    int records = 1_200_000;
    Feed feed =
        collector -> {
          for (int key = 0; key < records; key++) {
            collector.collect(
                new LongWritable(key), new BytesWritable(new byte[key == 7 ? 1 << 30 : 1000]), 0);
          }
        };
    try (MapOutputs maps = new MapOutputs(job(100)).add(MapTaskRig.SPILLWAY, feed).repeatUpTo(2);
        ReduceTaskRig rig = new ReduceTaskRig(maps)) {
      assertTrue(Files.size(maps.files.get(0)) > 1L << 31);
      long count = 0;
      for (RawKeyValueIterator merged = rig.shuffle(ReduceTaskRig.SPILLWAY);
          merged.next();
          count++) {
        assertEquals(count / 2, merged.getKey().readLong());
        assertEquals(count / 2 == 7 ? 1 << 30 : 1000, merged.getValue().readInt());
      }
      assertEquals(2 * records, count);
      assertEquals(1, rig.spillwayCounter("NATIVE_REDUCES"));
    }
  }
}
