package dev.spillway;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.plan.MemoryPlan;
import dev.spillway.internal.plan.TaskPlan;
import java.io.IOException;

/** A plan in primitives. {@code src/bridge/config.rs} reads these fields by name. */
final class NativeConfig {
  int partitions;
  final int memory;
  final int borrows;
  final int workers;
  final int stockMemory;
  final float spillShare;
  final int spillLimit;
  final int mergeFactor;
  final int minSpillsForCombine;
  final int spillPermissions;
  final int outputPermissions;
  final int orderSource;
  final int[] keyFields;
  final int combiner;
  final int codec;
  final int codecLevel;
  final int codecBuffer;
  final int codecWorkFactor;
  final int cipher;
  final byte[] aesKey;

  NativeConfig(TaskPlan plan, int memoryMb, boolean borrowsHeap) throws IOException {
    Settings settings = plan.settings;
    partitions = settings.partitions;
    memory = memoryMb << 20;
    borrows = borrowsHeap ? 1 : 0;
    workers = Workers.countFor(MemoryPlan.isInContainer() ? plan.cores : Integer.MAX_VALUE);
    stockMemory = settings.sortMb << 20;
    spillShare = settings.spillShare;
    spillLimit = settings.spillLimit;
    mergeFactor = settings.mergeFactor;
    minSpillsForCombine = settings.minSpillsForCombine;
    spillPermissions = settings.spillPermissions;
    outputPermissions = settings.outputPermissions;
    orderSource = plan.order.source.ordinal();
    keyFields = plan.order.fields == null ? new int[0] : plan.order.fields.description();
    combiner = plan.combiner.kind.ordinal();
    codec = plan.codec.kind.ordinal();
    codecLevel = plan.codec.level;
    codecBuffer = plan.codec.readerBuffer;
    codecWorkFactor = plan.codec.workFactor;
    cipher = plan.cipher.ordinal();
    aesKey = plan.cipher.nativeKey();
  }

  /** The library knows the size of a reducer's memory. */
  static NativeConfig ofReducer(TaskPlan plan) throws IOException {
    return new NativeConfig(plan, 0, MemoryPlan.isInContainer());
  }
}
