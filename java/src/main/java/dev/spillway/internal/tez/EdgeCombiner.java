package dev.spillway.internal.tez;

import dev.spillway.internal.engine.Combiner;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.tez.runtime.library.api.IOInterruptedException;
import org.apache.tez.runtime.library.common.serializer.TezBytesWritableSerialization;
import org.apache.tez.runtime.library.common.sort.impl.IFile;

/**
 * Runs the edge's combiner. It writes to Tez's own writer, whose bytes are taken for each record.
 */
final class EdgeCombiner extends Combiner<BytesWritable, BytesWritable> {
  private final org.apache.tez.runtime.library.common.combine.Combiner combiner;
  private final EdgePlan plan;

  EdgeCombiner(org.apache.tez.runtime.library.common.combine.Combiner combiner, EdgePlan plan)
      throws IOException {
    super(bareBytes(), false);
    this.combiner = combiner;
    this.plan = plan;
  }

  private static RecordTypes bareBytes() throws IOException {
    Configuration conf = new Configuration(false);
    conf.setClassLoader(TezBytesWritableSerialization.class.getClassLoader());
    conf.set(
        CommonConfigurationKeysPublic.IO_SERIALIZATIONS_KEY,
        TezBytesWritableSerialization.class.getName());
    return new RecordTypes(BytesWritable.class, BytesWritable.class, conf);
  }

  @Override
  protected void run() throws IOException {
    Writer writer = new Writer(plan.types, plan.types.newSerializations());
    try {
      combiner.combine(new RawRecords(input, plan.order), writer);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new IOInterruptedException("Spillway: the combiner was interrupted", interrupt);
    }
    writer.close();
  }

  /** Tez's combiners count for themselves. */
  @Override
  protected void countOutput() {}

  private final class Writer extends IFile.Writer {
    private final BytesWritable key = new BytesWritable();
    private final BytesWritable value = new BytesWritable();

    Writer(RecordTypes types, SerializationFactory serializations) throws IOException {
      super(
          serializations.getSerialization(types.keyClass),
          serializations.getSerialization(types.valueClass),
          new FSDataOutputStream(new IOUtils.NullOutputStream(), null),
          types.keyClass,
          types.valueClass,
          null,
          null,
          null);
    }

    @Override
    protected void writeKVPair(
        byte[] keys, int keyStart, int keyLength, byte[] values, int valueStart, int valueLength)
        throws IOException {
      key.set(keys, keyStart, keyLength);
      writeValue(values, valueStart, valueLength);
    }

    /** The value belongs to the last key. */
    @Override
    protected void writeValue(byte[] values, int start, int length) throws IOException {
      value.set(values, start, length);
      emit(key, value);
    }
  }
}
