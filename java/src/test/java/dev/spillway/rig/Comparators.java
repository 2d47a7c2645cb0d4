package dev.spillway.rig;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Jobs' own comparators. */
public final class Comparators {
  private Comparators() {}

  /** Keys with different bytes can be equal. */
  public static final class IgnoringCase extends WritableComparator {
    public IgnoringCase() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable first, WritableComparable second) {
      return first.toString().compareToIgnoreCase(second.toString());
    }
  }

  /** Groups {@link NameAndTime} keys, whatever their times. */
  public static final class ByName extends WritableComparator {
    public ByName() {
      super(NameAndTime.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable first, WritableComparable second) {
      return ((NameAndTime) first).name.compareTo(((NameAndTime) second).name);
    }
  }

  /** Text's order, but it first runs whatever a test has put in {@link #hook}. */
  public static final class Hooked extends Text.Comparator {
    public static volatile Runnable hook;

    @Override
    public int compare(byte[] b1, int s1, int l1, byte[] b2, int s2, int l2) {
      hook.run();
      return super.compare(b1, s1, l1, b2, s2, l2);
    }

    public static JobConf job(Runnable action) {
      hook = action;
      return Outcome.job(
          Text.class,
          2,
          MRJobConfig.KEY_COMPARATOR,
          Hooked.class.getName(),
          "spillway.key.infer",
          "false");
    }
  }
}
