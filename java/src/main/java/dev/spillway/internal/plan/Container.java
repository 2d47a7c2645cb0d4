package dev.spillway.internal.plan;

import dev.spillway.internal.conf.Settings;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/**
 * The YARN container that a task runs in, by the rules of {@code JobConf}, {@code TaskAttemptImpl}
 * and the schedulers. These are not Spillway's settings, so a wrong value counts as none.
 */
public final class Container {
  private static final String HEAP_RATIO = "mapreduce.job.heap.memory-mb.ratio";
  private static final float USUAL_HEAP_RATIO = 0.8f;
  private static final int USUAL_TASK_MB = 1024;
  private static final int USUAL_MASTER_MB = 1536;
  private static final int USUAL_ALLOCATION_MB = 1024;

  /**
   * What a task's JVM keeps resident beyond its heap, and Spillway beyond its buffer: a fixed part,
   * and the garbage collector's tables. {@code docs/settings.md} has the measurement.
   */
  private static final int RESERVE_MB = 120;

  private static final int HEAP_MB_PER_RESERVE_MB = 20;

  /** The setting that makes this container larger. */
  final String sizeSetting;

  final int sizeMb;
  final int heapMb;

  /** What {@code Runtime.maxMemory} gives in the task, as far as that is known. */
  final long usableHeap;

  private Container(String sizeSetting, int sizeMb, int heapMb) {
    this(sizeSetting, sizeMb, heapMb, (long) heapMb << 20);
  }

  private Container(String sizeSetting, int sizeMb, int heapMb, long usableHeap) {
    this.usableHeap = usableHeap;
    this.sizeSetting = sizeSetting;
    this.sizeMb = sizeMb;
    this.heapMb = heapMb;
  }

  /** Null outside YARN. */
  public static Container ofThisTask(JobConf job, TaskType type) {
    Container planned = System.getenv("CONTAINER_ID") == null ? null : planned(job, type);
    if (planned == null) {
      return null;
    }
    // Some garbage collectors' maxMemory leaves out a survivor space, so -Xmx may be the larger.
    long usable = Runtime.getRuntime().maxMemory();
    int heapMb = (int) Math.min(Integer.MAX_VALUE, usable >> 20);
    return new Container(
        planned.sizeSetting, planned.sizeMb, Math.max(planned.heapMb, heapMb), usable);
  }

  /** The container that the job's settings will bring about; null outside YARN. */
  public static Container planned(JobConf job, TaskType type) {
    if (!Settings.text(job, MRConfig.FRAMEWORK_NAME).equals(MRConfig.YARN_FRAMEWORK_NAME)) {
      return null;
    }
    if (job.getBoolean("mapreduce.task.uberized", false)) {
      String options =
          job.get(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, "")
              + " "
              + job.get(MRJobConfig.MR_AM_COMMAND_OPTS, "");
      int sizeMb =
          Settings.forgiving(job, MRJobConfig.MR_AM_VMEM_MB, USUAL_MASTER_MB, 1, Integer.MAX_VALUE);
      return granted(
          job, "yarn.app.mapreduce.am.", MRJobConfig.MR_AM_VMEM_MB, sizeMb, maxHeapMb(options));
    }
    String side = type == TaskType.MAP ? "map" : "reduce";
    String prefix = "mapreduce." + side + ".";
    String options =
        job.get("mapreduce.admin." + side + ".child.java.opts", "")
            + " "
            + javaOptions(job, prefix + "java.opts");
    // Hadoop derives whichever of the two sizes is missing from the other.
    float ratio = heapRatio(job);
    int heapMb = maxHeapMb(options);
    int usualMb = heapMb > 0 && ratio > 0 ? (int) Math.ceil(heapMb / ratio) : USUAL_TASK_MB;
    int sizeMb = Settings.forgiving(job, prefix + "memory.mb", usualMb, 1, Integer.MAX_VALUE);
    if (heapMb == 0) {
      heapMb = (int) Math.ceil(sizeMb * (ratio >= 0 && ratio <= 1 ? ratio : USUAL_HEAP_RATIO));
    }
    return granted(job, prefix, prefix + "memory.mb", sizeMb, heapMb);
  }

  /** The job's options in {@code setting}, or else those that it has for both kinds of task. */
  public static String javaOptions(JobConf job, String setting) {
    return job.get(setting, job.get("mapred.child.java.opts", ""));
  }

  /** A resource setting overrides the request, and the scheduler rounds it up. */
  private static Container granted(
      JobConf job, String prefix, String sizeSetting, int sizeMb, int heapMb) {
    for (String name : new String[] {prefix + "resource.memory-mb", prefix + "resource.memory"}) {
      int resourceMb = resourceMb(Settings.text(job, name));
      if (resourceMb > 0) {
        return new Container(name, roundedUp(job, resourceMb), heapMb);
      }
    }
    return new Container(sizeSetting, roundedUp(job, sizeMb), heapMb);
  }

  private static int roundedUp(JobConf job, int requestMb) {
    int least =
        Settings.forgiving(
            job, "yarn.scheduler.minimum-allocation-mb", USUAL_ALLOCATION_MB, 0, Integer.MAX_VALUE);
    long step = Math.max(1, least);
    if (Settings.text(job, "yarn.resourcemanager.scheduler.class").endsWith("FairScheduler")) {
      step = resourceMb(Settings.text(job, "yarn.resource-types.memory-mb.increment-allocation"));
      if (step == 0) {
        step =
            Settings.forgiving(
                job,
                "yarn.scheduler.increment-allocation-mb",
                USUAL_ALLOCATION_MB,
                1,
                Integer.MAX_VALUE);
      }
    }
    return (int) Math.min(Integer.MAX_VALUE, (Math.max(requestMb, least) + step - 1) / step * step);
  }

  /** A size in YARN's units, such as {@code 2Gi} or {@code 2 G}, or 0. */
  private static int resourceMb(String size) {
    if (size.isEmpty()) {
      return 0;
    }
    Matcher parts = Pattern.compile("(\\d+) ?(?:([kKMGT])(i?))?").matcher(size);
    if (!parts.matches()) {
      return 0;
    }
    double number = Double.parseDouble(parts.group(1));
    if (parts.group(2) == null) {
      return (int) number;
    }
    int power = " KMGT".indexOf(parts.group(2).toUpperCase(Locale.ROOT));
    return (int) (number * Math.pow(parts.group(3).isEmpty() ? 1000 : 1024, power) / (1 << 20));
  }

  private static float heapRatio(JobConf job) {
    try {
      return job.getFloat(HEAP_RATIO, USUAL_HEAP_RATIO);
    } catch (NumberFormatException notANumber) {
      return USUAL_HEAP_RATIO;
    }
  }

  /** The last {@code -Xmx} among {@code options}, or 0. */
  private static int maxHeapMb(String options) {
    double bytes = 0;
    Matcher option = Pattern.compile("(?<!\\S)-Xmx(\\d+)([kKmMgG]?)(?!\\S)").matcher(options);
    while (option.find()) {
      int power = " kmg".indexOf(option.group(2).toLowerCase(Locale.ROOT));
      bytes = Double.parseDouble(option.group(1)) * Math.pow(1024, power);
    }
    return (int) (bytes / (1 << 20));
  }

  /** What a full heap and the JVM's own memory leave. */
  int roomMb() {
    return Math.max(0, sizeMb - heapMb - RESERVE_MB - heapMb / HEAP_MB_PER_RESERVE_MB);
  }

  /**
   * How much of {@code nativeMb} to borrow from the heap. A job that has lowered its heap has made
   * room, and lends only what that lacks. In a tight container with Hadoop's usual heap, the job
   * may well use the rest itself, so it lends all, and its peak stays at stock's.
   */
  int loanMb(int nativeMb) {
    int lackingMb = Math.max(0, nativeMb - roomMb());
    boolean isHeapLowered = heapMb < (int) (sizeMb * USUAL_HEAP_RATIO);
    return lackingMb == 0 || isHeapLowered ? lackingMb : nativeMb;
  }

  @Override
  public String toString() {
    return "a container of " + sizeMb + " MB with " + heapMb + " MB of heap";
  }

  /** Settings to paste, with which a map task has room for {@code nativeMb} beside its heap. */
  String settingsWithRoomFor(int nativeMb, JobConf job) {
    if (sizeSetting.startsWith("yarn.")) {
      return "-D " + MRJobConfig.JOB_UBERTASK_ENABLE + "=false";
    }
    String options = javaOptions(job, MRJobConfig.MAP_JAVA_OPTS);
    options = (options.replaceAll("(?<!\\S)-Xmx\\S*\\s*", "").trim() + " -Xmx").trim();
    // The options are in single quotes for the shell.
    String heap = "-D '" + MRJobConfig.MAP_JAVA_OPTS + "=" + options.replace("'", "'\\''");
    int largerMb = heapMb + heapMb / HEAP_MB_PER_RESERVE_MB + RESERVE_MB + nativeMb;
    String larger = "-D " + sizeSetting + "=" + largerMb + " " + heap + heapMb + "m'";
    int lowerMb =
        (sizeMb - RESERVE_MB - nativeMb) * HEAP_MB_PER_RESERVE_MB / (HEAP_MB_PER_RESERVE_MB + 1);
    // Stock's buffer is in the heap, so a heap may shrink by that much and leave the mapper the
    // same.
    return lowerMb > 0 && lowerMb >= heapMb - nativeMb ? heap + lowerMb + "m'" : larger;
  }
}
