package dev.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.io.NullableTuple;
import org.apache.pig.impl.util.ObjectSerializer;

/** Workloads whose keys hold Java's own strings: a job's, and Pig's. */
final class OwnKeys {
  private static final int RECORDS = 3_000_000;
  private static final String PIG = "org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.";

  private OwnKeys() {}

  /** It has only {@code compareTo}. */
  public static final class Visit implements WritableComparable<Visit> {
    private String site;
    private String page;
    private int count;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(site);
      out.writeUTF(page);
      out.writeInt(count);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      site = in.readUTF();
      page = in.readUTF();
      count = in.readInt();
    }

    @Override
    public int compareTo(Visit other) {
      int sign = site.compareTo(other.site);
      sign = sign != 0 ? sign : page.compareTo(other.page);
      return sign != 0 ? sign : Integer.compare(other.count, count);
    }
  }

  private static String string(byte[] bytes, int start, int end) {
    return new String(bytes, start, end - start, StandardCharsets.ISO_8859_1);
  }

  static Workload strings() {
    return new Strings<Visit>(
        RECORDS,
        16,
        random -> {
          Vocabulary sites = new Vocabulary(2000, random);
          Vocabulary pages = new Vocabulary(100_000, random);
          return () -> sites.zipf(random) + " " + pages.uniform(random);
        },
        Visit.class,
        Visit::new,
        (key, bytes, start, length, number) -> {
          int space = start;
          while (bytes[space] != ' ') {
            space++;
          }
          key.site = string(bytes, start, space);
          key.page = string(bytes, space + 1, start + length);
          key.count = (int) (number % 1_000_000);
        },
        LongWritable.class);
  }

  private static Workload pig(String comparator) {
    List<Object> fields = Arrays.asList(null, null);
    return new Strings<NullableTuple>(
            RECORDS,
            16,
            random -> {
              Vocabulary words = new Vocabulary(100_000, random);
              return () -> words.zipf(random);
            },
            NullableTuple.class,
            () -> new NullableTuple(TupleFactory.getInstance().newTupleNoCopy(fields)),
            (key, bytes, start, length, number) -> {
              fields.set(0, string(bytes, start, start + length));
              fields.set(1, number);
            },
            LongWritable.class)
        .with(MRJobConfig.KEY_COMPARATOR, PIG + comparator);
  }

  static Workload pigGroup() {
    return pig("JobControlCompiler$PigTupleWritableComparator");
  }

  static Workload pigOrder() {
    try {
      return pig("PigTupleSortComparator")
          .with("pig.sortOrder", ObjectSerializer.serialize(new boolean[] {true, false}));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
