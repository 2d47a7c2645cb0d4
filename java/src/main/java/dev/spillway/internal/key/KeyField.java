package dev.spillway.internal.key;

import java.util.Arrays;
import java.util.List;

/**
 * A serialized key's fields and their order, as {@code src/order/field.rs} reads them. The build
 * makes {@link KeyCodes} from the constants of that file, which explains each kind and flag.
 */
public final class KeyField {
  /** The kind, the flags, then the kind's arguments. */
  private final int[] words;

  private KeyField(int[] words) {
    this.words = words;
  }

  static KeyField of(int kind, int... arguments) {
    int[] words = new int[2 + arguments.length];
    words[0] = kind;
    System.arraycopy(arguments, 0, words, 2, arguments.length);
    return new KeyField(words);
  }

  /** A record or a union. */
  static KeyField of(int kind, List<KeyField> members) {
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
    int[] record = of(KeyCodes.RANKED, members).words;
    int[] words = Arrays.copyOf(record, record.length + 1 + ranking.length);
    words[record.length] = ranking.length;
    System.arraycopy(ranking, 0, words, record.length + 1, ranking.length);
    return new KeyField(words);
  }

  static KeyField avroArray(KeyField item) {
    return of(KeyCodes.AVRO_ARRAY, item.words);
  }

  KeyField descending() {
    return flagged(KeyCodes.DESCENDING);
  }

  KeyField skipped() {
    return flagged(KeyCodes.SKIPPED);
  }

  /** The field is there only if the last flag before it has this value. */
  KeyField presentIf(boolean flag) {
    return flagged(flag ? KeyCodes.IF_SET : KeyCodes.IF_CLEAR);
  }

  KeyField inUtf16Order() {
    return flagged(KeyCodes.UTF16);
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
