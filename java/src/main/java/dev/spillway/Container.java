package dev.spillway;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The YARN container that a map task runs in, as the job asked for it. */
final class Container {
  private static final String HEAP_RATIO = "mapreduce.job.heap.memory-mb.ratio";
  private static final int USUAL_MAP_MB = 1024;
  private static final int USUAL_MASTER_MB = 1536;

  /** The setting that makes this container larger. */
  final String sizeSetting;

  final int sizeMb;
  final int heapMb;

  Container(String sizeSetting, int sizeMb, int heapMb) {
    this.sizeSetting = sizeSetting;
    this.sizeMb = sizeMb;
    this.heapMb = heapMb;
  }

  /** Null outside YARN. */
  static Container ofThisTask(JobConf job) throws IOException {
    Container planned = System.getenv("CONTAINER_ID") == null ? null : planned(job);
    if (planned == null) {
      return null;
    }
    // Some collectors' maxMemory leaves out a survivor space, so -Xmx may be the larger.
    int heapMb = (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() >> 20);
    return new Container(planned.sizeSetting, planned.sizeMb, Math.max(planned.heapMb, heapMb));
  }

  /** The container that the job's settings will bring about; null outside YARN. */
  static Container planned(JobConf job) throws IOException {
    if (!Settings.text(job, MRConfig.FRAMEWORK_NAME).equals(MRConfig.YARN_FRAMEWORK_NAME)) {
      return null;
    }
    if (job.getBoolean("mapreduce.task.uberized", false)) {
      return new Container(
          MRJobConfig.MR_AM_VMEM_MB,
          Settings.integer(job, MRJobConfig.MR_AM_VMEM_MB, USUAL_MASTER_MB),
          maxHeapMb(job.get(MRJobConfig.MR_AM_COMMAND_OPTS, "")));
    }
    // Hadoop derives whichever of the two sizes is missing from the other.
    double ratio = Settings.share(job, HEAP_RATIO, 0.8f);
    int heapMb =
        maxHeapMb(job.get(MRJobConfig.MAP_JAVA_OPTS, job.get("mapred.child.java.opts", "")));
    int sizeMb = Settings.integer(job, MRJobConfig.MAP_MEMORY_MB, -1);
    if (sizeMb <= 0) {
      sizeMb = heapMb > 0 ? (int) Math.ceil(heapMb / ratio) : USUAL_MAP_MB;
    }
    return new Container(
        MRJobConfig.MAP_MEMORY_MB, sizeMb, heapMb > 0 ? heapMb : (int) Math.ceil(sizeMb * ratio));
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
}
