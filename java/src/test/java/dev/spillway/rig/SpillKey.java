package dev.spillway.rig;

import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Sets a job up for encryption, as its application master would. */
public final class SpillKey {
  private SpillKey() {}

  public static byte[] install(JobConf job, int bits) throws IOException {
    byte[] key = new byte[bits / Byte.SIZE];
    new Random(bits).nextBytes(key);
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(key, credentials);
    UserGroupInformation.getCurrentUser().addCredentials(credentials);
    job.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    return key;
  }
}
