package dev.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * A key of the shape of Crunch's: a count, and for each field its type's code, and unless it is
 * absent, its size and its bytes.
 */
public final class TaggedTuple implements WritableComparable<TaggedTuple> {
  private static final int ABSENT = 0;

  /** By their codes. */
  private static final List<Class<? extends WritableComparable<?>>> TYPES =
      Arrays.asList(null, Text.class, IntWritable.class, LongWritable.class);

  private final DataOutputBuffer body = new DataOutputBuffer();
  private WritableComparable<?>[] fields = new WritableComparable<?>[3];

  /** A word, a small number that one key in a hundred lacks, and a time. */
  static Workload workload() {
    Text word = new Text();
    IntWritable kind = new IntWritable();
    LongWritable time = new LongWritable();
    return new Strings<TaggedTuple>(
            3_000_000,
            16,
            random -> {
              Vocabulary words = new Vocabulary(100_000, random);
              return () -> words.uniform(random);
            },
            TaggedTuple.class,
            TaggedTuple::new,
            (key, bytes, start, length, number) -> {
              word.set(bytes, start, length);
              kind.set((int) (number % 7));
              time.set(number);
              key.fields[0] = word;
              key.fields[1] = number % 100 == 0 ? null : kind;
              key.fields[2] = time;
            },
            LongWritable.class)
        .with(MRJobConfig.KEY_COMPARATOR, FieldByField.class.getName());
  }

  @Override
  public void write(DataOutput out) throws IOException {
    WritableUtils.writeVInt(out, fields.length);
    for (WritableComparable<?> field : fields) {
      WritableUtils.writeVInt(out, field == null ? ABSENT : TYPES.indexOf(field.getClass()));
      if (field != null) {
        field.write(body.reset());
        WritableUtils.writeVInt(out, body.getLength());
        out.write(body.getData(), 0, body.getLength());
      }
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    fields = new WritableComparable<?>[WritableUtils.readVInt(in)];
    for (int at = 0; at < fields.length; at++) {
      int code = WritableUtils.readVInt(in);
      if (code != ABSENT) {
        WritableUtils.readVInt(in);
        fields[at] = ReflectionUtils.newInstance(TYPES.get(code), null);
        fields[at].readFields(in);
      }
    }
  }

  @Override
  public int compareTo(TaggedTuple other) {
    throw new UnsupportedOperationException("the workload names a comparator");
  }

  /** Like Crunch's, it opens two streams for a comparison, and looks up each type's comparator. */
  public static final class FieldByField extends WritableComparator {
    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      DataInputBuffer first = new DataInputBuffer();
      DataInputBuffer second = new DataInputBuffer();
      first.reset(b1, s1, l1);
      second.reset(b2, s2, l2);
      try {
        int firstCount = WritableUtils.readVInt(first);
        int secondCount = WritableUtils.readVInt(second);
        int sign = 0;
        for (int left = Math.min(firstCount, secondCount); left > 0 && sign == 0; left--) {
          sign = compareNext(first, second);
        }
        return sign != 0 ? sign : firstCount - secondCount;
      } catch (IOException cutShort) {
        throw new UncheckedIOException(cutShort);
      }
    }

    private static int compareNext(DataInputBuffer first, DataInputBuffer second)
        throws IOException {
      int code = WritableUtils.readVInt(first);
      int byCode = code - WritableUtils.readVInt(second);
      if (byCode != 0 || code == ABSENT) {
        return byCode;
      }
      int firstSize = first.skipBytes(WritableUtils.readVInt(first));
      int secondSize = second.skipBytes(WritableUtils.readVInt(second));
      return get(TYPES.get(code))
          .compare(
              first.getData(),
              first.getPosition() - firstSize,
              firstSize,
              second.getData(),
              second.getPosition() - secondSize,
              secondSize);
    }
  }
}
