package dev.spillway.internal.mapreduce;

import dev.spillway.internal.conf.Settings;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.UserGroupInformation;

/** Where the output is encrypted. {@code src/bridge/config.rs} knows these names. */
public enum CipherPlan {
  NONE("none"),
  AES("native AES"),
  JAVA("in Java, by Hadoop's cipher"),
  SPILLS_ONLY("Hadoop's fetchers decrypt, and spills get native AES");

  private static final String SUITE = "hadoop.security.crypto.cipher.suite";
  private static final String AES_SUITE = "AES/CTR/NOPADDING";

  private final String description;

  CipherPlan(String description) {
    this.description = description;
  }

  static CipherPlan of(Configuration conf, TaskType type) {
    if (!conf.getBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false)) {
      return NONE;
    }
    if (type == TaskType.REDUCE) {
      return SPILLS_ONLY;
    }
    return Settings.constant(conf, SUITE, AES_SUITE).equals(AES_SUITE) ? AES : JAVA;
  }

  /** The task's spill key if native code encrypts with it, else no bytes. */
  byte[] nativeKey() throws IOException {
    if (this != AES) {
      return new byte[0];
    }
    byte[] key =
        TokenCache.getEncryptedSpillKey(UserGroupInformation.getCurrentUser().getCredentials());
    int bits = key == null ? 0 : key.length * Byte.SIZE;
    if (bits != 128 && bits != 192 && bits != 256) {
      throw new IOException(
          String.format(
              "%s is set, but the task's spill key has %d bits; AES takes 128, 192 or 256 (%s)",
              MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA,
              bits,
              MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA_KEY_SIZE_BITS));
    }
    return key;
  }

  @Override
  public String toString() {
    return description;
  }
}
