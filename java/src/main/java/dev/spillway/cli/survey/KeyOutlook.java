package dev.spillway.cli.survey;

import dev.spillway.internal.conf.Settings;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Who will probably order a job's keys, judged by class names: a survey has no job's jar. */
enum KeyOutlook {
  /** The order is known or declared. */
  NATIVE,

  /** The key or its comparator is the job's own, and tasks will try to infer a layout. */
  INFERRED,

  /** Inference is off. */
  NOT_INFERRED,

  /** A comparator of the job's own that is given plain text or bytes mostly parses them. */
  PARSED;

  private static final String KNOWN_KEYS =
      "org\\.apache\\.hadoop\\.(io\\.(Text|MD5Hash|(Bytes|Boolean|Byte|Short|V?Int|V?Long|Float"
          + "|Double|Null)Writable)|hive\\.ql\\.io\\.HiveKey|hbase\\.(io\\.ImmutableBytesWritable"
          + "|mapreduce\\.(KeyOnlyCell|Import\\$(Cell|KeyValue)Writable)Comparable))";

  private static final Pattern KNOWN_KEY = Pattern.compile(KNOWN_KEYS);
  private static final Pattern KNOWN_COMPARATOR =
      Pattern.compile(
          KNOWN_KEYS
              + "\\$\\w*Comparator|org\\.apache\\.(pig\\.backend\\..*\\bPig\\w+Comparator"
              + "|avro\\..*\\.AvroKeyComparator|hadoop\\.mapred.*\\.KeyFieldBasedComparator)");
  private static final Pattern PLAIN_KEY =
      Pattern.compile("org\\.apache\\.hadoop\\.io\\.(Text|BytesWritable)");

  static KeyOutlook of(Configuration job) {
    String outputKey = job.getTrimmed(MRJobConfig.OUTPUT_KEY_CLASS, LongWritable.class.getName());
    String key = job.getTrimmed(MRJobConfig.MAP_OUTPUT_KEY_CLASS, outputKey);
    String comparator = Settings.text(job, MRJobConfig.KEY_COMPARATOR);
    boolean isKnown =
        (comparator.isEmpty() ? KNOWN_KEY.matcher(key) : KNOWN_COMPARATOR.matcher(comparator))
            .matches();
    if (isKnown || !Settings.text(job, Settings.KEY_LAYOUT).isEmpty()) {
      return NATIVE;
    } else if (Settings.constant(job, Settings.KEY_INFER, "TRUE").equals("FALSE")) {
      return NOT_INFERRED;
    }
    return PLAIN_KEY.matcher(key).matches() ? PARSED : INFERRED;
  }
}
