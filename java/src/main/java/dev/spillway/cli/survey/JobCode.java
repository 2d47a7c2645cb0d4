package dev.spillway.cli.survey;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * What a job runs, which tells jobs of one name apart. Streaming gives all its jobs one name, Pig
 * all of a script's, and Hive cuts the middle out of a query.
 */
final class JobCode {
  /** Equal for the runs of a recurring job. It is a hash, because a query can be very long. */
  final long fingerprint;

  /** A few words for the reader, or "". */
  final String label;

  JobCode(Configuration job) throws UnsupportedEncodingException {
    String mapper = first(job, MRJobConfig.MAP_CLASS_ATTR, "mapred.mapper.class");
    String reducer = first(job, MRJobConfig.REDUCE_CLASS_ATTR, "mapred.reducer.class");
    String commands =
        decoded(joined(job, " | ", "stream.map.streamprocessor", "stream.reduce.streamprocessor"));
    String pigStep = joined(job, " ", "pig.alias", "pig.job.feature");
    String query = decoded(first(job, "hive.query.string")).replaceAll("\\s+", " ");
    String all =
        String.join(
            "\n", mapper, reducer, pigStep, NamePattern.of(commands), NamePattern.of(query));
    fingerprint = MD5Hash.digest(all).halfDigest();
    String classes = query.isEmpty() ? mapper.substring(mapper.lastIndexOf('.') + 1) : "";
    String words =
        !commands.isEmpty() ? NamePattern.of(commands) : !pigStep.isEmpty() ? pigStep : classes;
    label = Words.shortened(words, 60).intern();
  }

  private static String first(Configuration job, String... names) {
    return values(job, names).findFirst().orElse("");
  }

  private static String joined(Configuration job, String separator, String... names) {
    return values(job, names).collect(Collectors.joining(separator));
  }

  /** A command or a query may hold <code>${</code> for a purpose of its own. */
  private static Stream<String> values(Configuration job, String... names) {
    return Stream.of(names)
        .map(job::getRaw)
        .filter(Objects::nonNull)
        .map(String::trim)
        .filter(value -> !value.isEmpty());
  }

  /** Streaming encodes its commands as in a URL, and some releases of Hive their queries. */
  private static String decoded(String text) throws UnsupportedEncodingException {
    try {
      return URLDecoder.decode(text, "UTF-8");
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
