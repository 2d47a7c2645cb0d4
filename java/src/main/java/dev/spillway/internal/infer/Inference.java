package dev.spillway.internal.infer;

import dev.spillway.internal.record.RecordTypes;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Guesses a key's layout from keys that the job has made, and from what its comparator has said of
 * them. No sample proves an order, so the task has the comparator check what the guess sorts, and
 * comes back with the keys that were out of place.
 */
public final class Inference {
  private final KeyReader reader;
  private final List<SampledKey> keys = new ArrayList<>();
  private final List<Answer> answers = new ArrayList<>();

  public Inference(RecordTypes types) {
    reader = new KeyReader(types);
  }

  /**
   * Returns a layout that gives all answers so far, as {@code spillway.key.layout} takes it; or
   * null if it finds none. Each of {@code newAnswers} is two indexes in {@code newKeys} and a sign.
   *
   * <p>Only the first call runs the job's code, since later ones may come on any thread.
   */
  public String learn(List<byte[]> newKeys, IntBuffer newAnswers) {
    int known = keys.size();
    for (byte[] key : newKeys) {
      keys.add(known == 0 ? reader.read(key) : SampledKey.unwatched(key));
    }
    while (newAnswers.hasRemaining()) {
      answers.add(new Answer(known + newAnswers.get(), known + newAnswers.get(), newAnswers.get()));
    }
    return KeyShape.layoutOf(keys.toArray(new SampledKey[0]), answers);
  }
}
