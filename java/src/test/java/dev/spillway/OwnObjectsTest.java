package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.spillway.rig.Agreement;
import dev.spillway.rig.Awkward;
import dev.spillway.rig.ChildJvm;
import dev.spillway.rig.Feed;
import dev.spillway.rig.Outcome;
import dev.spillway.rig.OwnSum;
import dev.spillway.rig.Row;
import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.IdentityReducer;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The job's serializations, keys and values get what stock gives them. */
class OwnObjectsTest {
  /** Its serializers and deserializers share one scratch buffer, and belong to one thread. */
  public static final class SharingScratch implements Serialization<IntWritable> {
    private final ByteBuffer scratch = ByteBuffer.allocate(Integer.BYTES);
    private Thread user;

    @Override
    public boolean accept(Class<?> type) {
      return type == IntWritable.class;
    }

    private ByteBuffer scratch() {
      user = user == null ? Thread.currentThread() : user;
      assertSame(user, Thread.currentThread());
      return scratch;
    }

    @Override
    public Serializer<IntWritable> getSerializer(Class<IntWritable> type) {
      return new Serializer<IntWritable>() {
        private OutputStream out;

        @Override
        public void open(OutputStream stream) {
          out = stream;
        }

        @Override
        public void serialize(IntWritable number) throws IOException {
          out.write(scratch().putInt(0, number.get()).array());
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public Deserializer<IntWritable> getDeserializer(Class<IntWritable> type) {
      return new Deserializer<IntWritable>() {
        private InputStream in;

        @Override
        public void open(InputStream stream) {
          in = stream;
        }

        @Override
        public IntWritable deserialize(IntWritable reused) throws IOException {
          assertEquals(Integer.BYTES, in.read(scratch().array()));
          return new IntWritable(scratch.getInt(0));
        }

        @Override
        public void close() {}
      };
    }
  }

  @Test
  void eachThreadHasItsOwnSerialization() throws Exception {
    JobConf job =
        Outcome.job(Text.class, 2, MRJobConfig.COMBINE_CLASS_ATTR, OwnSum.class.getName());
    job.setStrings(
        "io.serializations", SharingScratch.class.getName(), WritableSerialization.class.getName());
    assertTrue(Agreement.withStock(job, Feed.of(120_000, 2, Awkward::word)).hasSpilled());
  }

  /** Descending once it has been configured. */
  public static final class Configured extends IntWritable implements Configurable {
    private boolean isDescending;

    @Override
    public void setConf(Configuration conf) {
      isDescending = conf.getBoolean("descending", false);
    }

    @Override
    public Configuration getConf() {
      return null;
    }

    @Override
    public int compareTo(IntWritable other) {
      return isDescending ? Integer.compare(other.get(), get()) : super.compareTo(other);
    }
  }

  public static final class Unconfigured extends WritableComparator {
    public Unconfigured() {
      super(Configured.class, true);
    }
  }

  /** Comparing two uses them up. */
  public static final class Consuming extends IntWritable {
    private ByteBuffer bytes;

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      // Only a few keys have a buffer.
      bytes = get() % 5000 == 0 ? ByteBuffer.allocate(Integer.BYTES).putInt(0, get()) : null;
    }

    private int take() {
      return bytes == null ? get() : bytes.getInt();
    }

    @Override
    public int compareTo(IntWritable other) {
      return Integer.compare(take(), ((Consuming) other).take());
    }
  }

  /** Comparing two moves a position, which is a plain number. */
  public static final class Advancing extends IntWritable {
    private int position;

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      position = 0;
    }

    @Override
    public int compareTo(IntWritable other) {
      return Integer.compare(get() << position++, other.get() << ((Advancing) other).position++);
    }
  }

  public static final class Bulky extends IntWritable {
    final byte[] scratch = new byte[1 << 20];
  }

  private static Feed keysOf(Class<? extends IntWritable> keyClass, int records) {
    IntWritable key = ReflectionUtils.newInstance(keyClass, null);
    return Feed.of(
        records,
        2,
        random -> {
          key.set(random.nextInt());
          return key;
        });
  }

  @ParameterizedTest
  @ValueSource(classes = {Configured.class, Consuming.class, Advancing.class})
  void aKeyThatMayNotBeKeptIsComparedAsInStock(Class<? extends IntWritable> keyClass)
      throws Exception {
    JobConf job = Outcome.job(keyClass, 2, "descending", "true");
    assertTrue(Agreement.withStock(job, keysOf(keyClass, 50_000)).hasSpilled());
  }

  @Test
  void aComparatorsKeysKeepTheirOwnConfiguration() throws Exception {
    JobConf job = Outcome.job(Configured.class, 2, "descending", "true");
    job.setOutputKeyComparatorClass(Unconfigured.class);
    assertTrue(Agreement.withStock(job, keysOf(Configured.class, 50_000)).hasSpilled());
  }

  public static final class Counted extends IntWritable {
    static final AtomicLong READS = new AtomicLong();

    @Override
    public void readFields(DataInput in) throws IOException {
      READS.incrementAndGet();
      super.readFields(in);
    }
  }

  @Test
  void aPlainKeyIsReadAFewTimesOnly() throws Exception {
    Outcome.ofSpillway(Outcome.job(Counted.class, 2), keysOf(Counted.class, 20_000));
    assertTrue(Counted.READS.get() < 5 * 20_000, Counted.READS + " reads");
  }

  public static void main(String[] none) throws Exception {
    Outcome outcome = Agreement.withModel(Outcome.job(Bulky.class, 2), keysOf(Bulky.class, 2000));
    System.out.println(outcome.rows.size() + " records in order");
  }

  @Test
  void keysWithLargeObjectsDoNotFillTheHeap(@TempDir Path folder) throws Exception {
    ChildJvm jvm = ChildJvm.shortLived(folder);
    jvm.options.add("-Xmx48m");
    assertContains(jvm.run(OwnObjectsTest.class.getName()), "2000 records in order");
  }

  /** Reads through a buffer of its own, as Avro's decoder does. */
  public static final class ReadingAhead extends IntWritable {
    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(new DataInputStream(new BufferedInputStream((InputStream) in)));
    }
  }

  @Test
  void anOldApiCombinersValuesMayReadAhead() throws Exception {
    JobConf job = Outcome.job(Text.class, 1);
    job.setMapOutputValueClass(ReadingAhead.class);
    job.setCombinerClass(IdentityReducer.class);
    Feed feed =
        collector -> {
          ReadingAhead value = new ReadingAhead();
          for (int record = 0; record < 70_000; record++) {
            value.set(record);
            collector.collect(new Text("key" + record * 7919 % 70_001), value, 0);
          }
        };
    List<Row> model = Row.collect(job, feed);
    model.sort(Row.orderOf(job));
    Agreement.assertSameRows(model, Outcome.ofSpillway(job, feed).rows);
  }

  /** Looks at the byte after each key, as Streaming's comparator may. */
  public static final class Peeking extends Text.Comparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      assertTrue(b1.length > s1 + l1 && b2.length > s2 + l2);
      return super.compare(b1, s1, l1, b2, s2, l2);
    }
  }

  @Test
  void aComparatorMayLookBeyondAKey() throws Exception {
    JobConf job = Outcome.job(Text.class, 1, MRJobConfig.KEY_COMPARATOR, Peeking.class.getName());
    Agreement.withStock(job, Feed.ofKeys(new Text("a"), new Text()));
  }
}
