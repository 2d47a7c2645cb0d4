package dev.spillway.internal.engine;

import dev.spillway.internal.conf.Settings;
import dev.spillway.internal.infer.Inference;
import dev.spillway.internal.key.KeyLayout;
import dev.spillway.internal.key.KeyOrder;
import dev.spillway.internal.record.RecordTypes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;

/** Settles or changes a running task's order, and tells its log and counters. */
final class OrderChanges {
  private final RecordTypes types;
  private final KeyOrder.Source source;
  private final boolean hidesKeys;
  private final TaskStatus task;
  private final Logger log;

  /** Null until the task has shown its sample. Native code makes one change at a time. */
  private volatile Inference inference;

  OrderChanges(RecordTypes types, KeyOrder.Source source, boolean hidesKeys, TaskStatus task) {
    this.types = types;
    this.source = source;
    this.hidesKeys = hidesKeys;
    this.task = task;
    log = task.log();
  }

  /** Returns the description of the fields, which is empty if there is no layout. */
  int[] infer(ByteBuffer keys, ByteBuffer ends, ByteBuffer answers) throws IOException {
    boolean isFirst = inference == null;
    if (isFirst) {
      inference = new Inference(types);
    }
    List<byte[]> shown = split(keys, ends);
    String layout =
        shown.isEmpty()
            ? null
            : inference.learn(shown, answers.order(ByteOrder.nativeOrder()).asIntBuffer());
    if (layout == null) {
      // After a later call, native code has the task taken over.
      if (isFirst) {
        log.info(
            "Spillway infers no layout, and orders in Java: {}",
            shown.isEmpty()
                ? "the task has too few keys, or too long ones, to repay a guess"
                : "the comparator does not order the keys field by field");
        countJavaOrder();
      }
      return new int[0];
    }
    if (isFirst) {
      log.info("Spillway has inferred {}={}", Settings.KEY_LAYOUT, layout);
      task.countDetail(task.isMap() ? "INFERRED_ORDER_TASKS" : "INFERRED_ORDER_REDUCES", 1);
    } else {
      log.info("Later keys have revised that to {}={}", Settings.KEY_LAYOUT, layout);
    }
    return KeyLayout.parse(layout).description();
  }

  void takeOver(ByteBuffer keys, ByteBuffer ends) {
    String outcome = "; the job's comparator orders from here on";
    if (source == KeyOrder.Source.DECLARED) {
      List<byte[]> pair = split(keys, ends);
      log.warn(
          "{} and the job's comparator disagree about {} and {}, or these came out of order{}",
          Settings.KEY_LAYOUT,
          KeyText.of(pair.get(0), types, hidesKeys),
          KeyText.of(pair.get(1), types, hidesKeys),
          outcome);
    } else if (source == KeyOrder.Source.INFERRED) {
      log.info("Two keys are not in the order of the inferred layout{}", outcome);
    } else {
      log.info("A key is outside Spillway's native order{}", outcome);
    }
    countJavaOrder();
  }

  private void countJavaOrder() {
    if (task.isMap()) {
      task.count(TaskStatus.JAVA_ORDER_TASKS);
    }
  }

  private static List<byte[]> split(ByteBuffer keys, ByteBuffer ends) {
    List<byte[]> split = new ArrayList<>();
    ends.order(ByteOrder.nativeOrder());
    while (ends.hasRemaining()) {
      byte[] key = new byte[ends.getInt() - keys.position()];
      keys.get(key);
      split.add(key);
    }
    return split;
  }
}
