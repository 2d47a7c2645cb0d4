package dev.spillway.internal.key;

import java.util.Arrays;
import java.util.List;

/** A serialized key's fields and their order, as {@code src/order/field.rs} reads them. */
public final class KeyField {
  /** With the codes that it has there, where each is explained. */
  enum Kind {
    FIXED(0),
    SIGNED(1),
    FLOAT(2),
    DOUBLE(3),
    VINT(4),
    TEXT(5),
    BYTES(6),
    UTF(7),
    TAIL(8),
    TAIL_AFTER_VINT(9),
    AVRO_LONG(10),
    AVRO_FLOAT(11),
    AVRO_DOUBLE(12),
    AVRO_BYTES(13),
    RECORD(14),
    AVRO_UNION(15),
    AVRO_ARRAY(16),
    DELIMITED(17),
    FLAG(18),
    RANKED(19),
    PIG(20),
    CELL(21),
    PIG_DOUBLE(22);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  private static final int DESCENDING = 1;
  private static final int SKIPPED = 2;
  private static final int IF_SET = 4;
  private static final int IF_CLEAR = 8;
  private static final int UTF16 = 16;

  /** The kind, the flags, then the kind's arguments. */
  private final int[] words;

  private KeyField(int[] words) {
    this.words = words;
  }

  static KeyField of(Kind kind, int... arguments) {
    int[] words = new int[2 + arguments.length];
    words[0] = kind.code;
    System.arraycopy(arguments, 0, words, 2, arguments.length);
    return new KeyField(words);
  }

  /** A record or a union. */
  static KeyField of(Kind kind, List<KeyField> members) {
    int[] arguments = {members.size()};
    for (KeyField member : members) {
      int start = arguments.length;
      arguments = Arrays.copyOf(arguments, start + member.words.length);
      System.arraycopy(member.words, 0, arguments, start, member.words.length);
    }
    return of(kind, arguments);
  }

  /** A record whose members count in the order of the indexes in {@code ranking}. */
  static KeyField ranked(List<KeyField> members, int[] ranking) {
    int[] record = of(Kind.RANKED, members).words;
    int[] words = Arrays.copyOf(record, record.length + 1 + ranking.length);
    words[record.length] = ranking.length;
    System.arraycopy(ranking, 0, words, record.length + 1, ranking.length);
    return new KeyField(words);
  }

  static KeyField avroArray(KeyField item) {
    return of(Kind.AVRO_ARRAY, item.words);
  }

  KeyField descending() {
    return flagged(DESCENDING);
  }

  KeyField skipped() {
    return flagged(SKIPPED);
  }

  /** The field is there only if the last flag before it has this value. */
  KeyField presentIf(boolean flag) {
    return flagged(flag ? IF_SET : IF_CLEAR);
  }

  KeyField inUtf16Order() {
    return flagged(UTF16);
  }

  private KeyField flagged(int flag) {
    int[] flagged = words.clone();
    flagged[1] |= flag;
    return new KeyField(flagged);
  }

  public int[] description() {
    return words.clone();
  }
}
