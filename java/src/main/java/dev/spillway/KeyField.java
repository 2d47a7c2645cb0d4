package dev.spillway;

import java.util.Arrays;
import java.util.List;

/** A serialized key's fields and their order, as {@code src/order/field.rs} reads them. */
final class KeyField {
  /** In the order of {@code Kind} there, which explains them. */
  enum Kind {
    FIXED,
    SIGNED,
    FLOAT,
    DOUBLE,
    VINT,
    TEXT,
    BYTES,
    UTF,
    TAIL,
    TAIL_AFTER_VINT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    RECORD,
    AVRO_UNION,
    AVRO_ARRAY,
    DELIMITED
  }

  private static final int DESCENDING = 1;
  private static final int SKIPPED = 2;

  /** The kind, the flags, then the kind's arguments. */
  private final int[] words;

  private KeyField(int[] words) {
    this.words = words;
  }

  static KeyField of(Kind kind, int... arguments) {
    int[] words = new int[2 + arguments.length];
    words[0] = kind.ordinal();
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

  static KeyField avroArray(KeyField item) {
    return of(Kind.AVRO_ARRAY, item.words);
  }

  KeyField descending() {
    return flagged(DESCENDING);
  }

  KeyField skipped() {
    return flagged(SKIPPED);
  }

  private KeyField flagged(int flag) {
    int[] flagged = words.clone();
    flagged[1] |= flag;
    return new KeyField(flagged);
  }

  int[] description() {
    return words.clone();
  }
}
