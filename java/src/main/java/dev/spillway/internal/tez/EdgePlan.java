package dev.spillway.internal.tez;

import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_COMBINER_CLASS;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_FACTOR;
import static org.apache.tez.runtime.library.api.TezRuntimeConfiguration.TEZ_RUNTIME_IO_SORT_FACTOR_DEFAULT;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.engine.JavaSide;
import dev.spillway.internal.engine.NativeConfig;
import dev.spillway.internal.filter.CodecPlan;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.runtime.api.TaskContext;
import org.apache.tez.runtime.library.common.ConfigUtils;
import org.apache.tez.runtime.library.common.TezRuntimeUtils;

/** What the two ends of an edge read alike from its settings. */
final class EdgePlan {
  final Configuration conf;
  final RecordTypes types;
  final KeyOrder order;
  final CodecPlan codec;
  final NativeConfig config;

  /** Null if there is none. */
  final String combiner;

  EdgePlan(Configuration conf, Settings settings) throws IOException {
    this.conf = conf;
    types =
        new RecordTypes(
            ConfigUtils.getIntermediateOutputKeyClass(conf),
            ConfigUtils.getIntermediateOutputValueClass(conf),
            conf);
    order = KeyOrder.of(ConfigUtils.getIntermediateOutputKeyComparator(conf), settings, types);
    codec =
        CodecPlan.of(
            ConfigUtils.shouldCompressIntermediateOutput(conf)
                ? ConfigUtils.getIntermediateOutputCompressorClass(conf, DefaultCodec.class)
                : null,
            conf);
    combiner = conf.get(TEZ_RUNTIME_COMBINER_CLASS);

    String cores = TezConfiguration.TEZ_TASK_RESOURCE_CPU_VCORES;
    config =
        new NativeConfig(order, codec, Settings.forgiving(conf, cores, 1, 1, Integer.MAX_VALUE));
    config.isTez = true;
    config.sharers = TaskEdge.sharers();
    config.combiner = combiner == null ? "NONE" : "JAVA";
    config.cipher = "NONE";
    config.mergeFactor =
        Math.max(2, conf.getInt(TEZ_RUNTIME_IO_SORT_FACTOR, TEZ_RUNTIME_IO_SORT_FACTOR_DEFAULT));
    config.setPermissions(conf);
  }

  /** Makes what native code will call, and with that the job's combiner. */
  JavaSide javaSide(EdgeStatus status, EdgeFiles files) throws IOException {
    JavaSide java = new JavaSide(types, order, false, status, files);
    if (combiner != null) {
      TaskContext context = status.context;
      java.combiner = new EdgeCombiner(TezRuntimeUtils.instantiateCombiner(conf, context), this);
    }
    return java;
  }

  @Override
  public String toString() {
    String combines = combiner == null ? "none" : "in Java, by " + Settings.oneLine(combiner);
    return "order: " + order + "; combiner: " + combines + "; codec: " + codec;
  }
}
