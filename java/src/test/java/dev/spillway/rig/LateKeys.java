package dev.spillway.rig;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapred.JobConf;

/** Keys whose order looks like {@code text} until a rare one comes. */
public enum LateKeys {
  /** A wildcard sorts first. */
  WILDCARD("~"),
  /** A null sorts last, and has no text after its flag. */
  NULL(null),
  /** Characters outside the BMP go by code point, and the others as in UTF-16. */
  OUTSIDE_BMP("w\ud83d\ude00"),
  /** It changes places with one other key. */
  ONE_PAIR("w5000x"),
  /** It equals one other key. */
  ONE_TIE("w5000y");

  private static volatile LateKeys inUse;

  private final String rare;

  LateKeys(String rare) {
    this.rare = rare;
  }

  public JobConf job(int partitions, String... settings) {
    inUse = this;
    return Outcome.job(Key.class, partitions, settings);
  }

  public static Key usual(Random random) {
    return new Key("w" + random.nextInt(Awkward.pick(random, 50, 2_000_000)));
  }

  /** The rare key, after those that show it to be out of place. */
  public Object[] rareKeys() {
    return new Object[] {new Key("w5000w"), new Key("w\uffff"), new Key(rare), new Key("w5000w")};
  }

  public Key draw(Random random) {
    return random.nextInt(3000) == 0 ? (Key) Awkward.pick(random, rareKeys()) : usual(random);
  }

  private String sortKey(String name) {
    switch (this) {
      case WILDCARD:
        return rare.equals(name) ? "" : name;
      case NULL:
        return name == null ? "\uffff" : name;
      case OUTSIDE_BMP:
        return rare.equals(name) ? "w\uffff\uffff" : name;
      case ONE_PAIR:
        return rare.equals(name) ? "w5000v" : name;
      default:
        return rare.equals(name) ? "w5000w" : name;
    }
  }

  public static final class Key implements WritableComparable<Key> {
    private String name;

    public Key() {}

    Key(String name) {
      this.name = name;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(name == null);
      if (name != null) {
        out.writeUTF(name);
      }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      name = in.readBoolean() ? null : in.readUTF();
    }

    @Override
    public int compareTo(Key other) {
      return inUse.sortKey(name).compareTo(inUse.sortKey(other.name));
    }
  }
}
