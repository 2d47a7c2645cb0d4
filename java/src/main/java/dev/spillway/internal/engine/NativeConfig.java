package dev.spillway.internal.engine;

import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.key.KeyOrder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * A task's settings in plain values, which a framework's adapter fills in. {@code
 * src/bridge/config.rs} reads these fields by name, and {@code src/mapreduce/config.rs} explains
 * them.
 */
public final class NativeConfig {
  public static final int MAX_PARTITIONS = 1 << 24;

  private static final int NEW_FILE_MODE = 0666;
  private static final int SHUFFLE_MODE = 0640;

  public int partitions;
  public int stockMemoryMb;
  public float spillShare;

  public boolean spillsAside = true;
  public int sharers = 1;

  /** -1 if there is none. */
  public int spillLimit = -1;

  public int mergeFactor;
  public int minSpillsForCombine;

  /** Whether segments are in Tez's format, and whether empty ones then take no bytes. */
  public boolean isTez;

  public boolean omitsEmpty;

  /** Only a merger reads these six. */
  public int maps;

  public long heap;
  public float inputShare;
  public float segmentShare;
  public float mergeShare;
  public float keptShare;

  /** The name of each choice. */
  public String combiner;

  public String cipher;
  public byte[] aesKey = new byte[0];

  /** A merger leaves this at 0, since the library knows the size of its memory. */
  int memoryMb;

  boolean borrows;
  int spillPermissions;
  int outputPermissions;

  final int cores;
  final String orderSource;
  final int[] keyFields;
  final String codec;
  final int codecLevel;
  final int codecBuffer;
  final int codecWorkFactor;

  /** The cores that the task has asked YARN for count only in a container. */
  public NativeConfig(KeyOrder order, CodecPlan codecPlan, int askedCores) {
    int present = Runtime.getRuntime().availableProcessors();
    cores = MemoryPlan.isInContainer() ? Math.min(askedCores, present) : present;
    orderSource = order.source.name();
    keyFields = order.fields == null ? new int[0] : order.fields.description();
    codec = codecPlan.kind.name();
    codecLevel = codecPlan.level;
    codecBuffer = codecPlan.readerBuffer;
    codecWorkFactor = codecPlan.workFactor;
  }

  /** The job's umask decides, except that the shuffle service must be able to read the output. */
  public void setPermissions(Configuration conf) {
    int mode = NEW_FILE_MODE & ~FsPermission.getUMask(conf).toShort();
    spillPermissions = mode;
    outputPermissions = (mode & SHUFFLE_MODE) == SHUFFLE_MODE ? mode : SHUFFLE_MODE;
  }
}
