package dev.spillway.internal.mapreduce;

import dev.spillway.internal.engine.MergedRecords;
import dev.spillway.internal.engine.Merger;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;

/** The merge's records, with the progress that the reduce task shows. */
final class ReducerInput extends RawRecords {
  private final MergedRecords records;
  private final Progress progress = new Share();

  private ReducerInput(MergedRecords records) {
    super(records.input);
    this.records = records;
  }

  static RawKeyValueIterator of(Merger merger, JobConf job) throws IOException {
    boolean isOldApi = !job.getUseNewReducer();
    boolean groups = job.get(MRJobConfig.GROUP_COMPARATOR_CLASS) != null;
    return new ReducerInput(merger.merge(isOldApi || groups, isOldApi));
  }

  @Override
  public Progress getProgress() {
    return progress;
  }

  @Override
  public void close() {
    records.close();
  }

  /** Hadoop reads this for each record, which need not take a lock. */
  private final class Share extends Progress {
    @Override
    public float getProgress() {
      return records.shareRead();
    }

    @Override
    public float get() {
      return records.shareRead();
    }
  }
}
