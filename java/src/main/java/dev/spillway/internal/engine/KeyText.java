package dev.spillway.internal.engine;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.util.StringUtils;

/** Shows a serialized key in a warning. */
final class KeyText {
  private static final int MAX_BYTES = 64;
  private static final int MAX_CHARS = 200;

  private KeyText() {}

  static String of(byte[] bytes, RecordTypes types, boolean isHidden) {
    if (isHidden) {
      return "(a key, hidden because the job encrypts its spills)";
    }
    String hex =
        StringUtils.byteToHexString(Arrays.copyOf(bytes, Math.min(bytes.length, MAX_BYTES)));
    return ownText(bytes, types) + "(bytes " + hex + (bytes.length > MAX_BYTES ? "...)" : ")");
  }

  /** The key's own {@code toString}, quoted, if it has one that works. */
  private static String ownText(byte[] bytes, RecordTypes types) {
    try {
      if (types.keyClass.getMethod("toString").getDeclaringClass() == Object.class) {
        return "";
      }
      DataInputBuffer in = new DataInputBuffer();
      in.reset(bytes, bytes.length);
      Deserializer<?> deserializer = types.newSerializations().getDeserializer(types.keyClass);
      deserializer.open(in);
      String text = String.valueOf(deserializer.deserialize(null));
      return '"' + Settings.oneLine(text.substring(0, Math.min(text.length(), MAX_CHARS))) + "\" ";
    } catch (IOException | NoSuchMethodException | RuntimeException bytesMustDo) {
      return "";
    }
  }
}
