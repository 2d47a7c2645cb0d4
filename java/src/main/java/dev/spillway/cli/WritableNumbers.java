package dev.spillway.cli;

import java.io.DataInput;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** Finds the floats and doubles in a Writable's bytes, by watching its class read them. */
final class WritableNumbers {
  private WritableNumbers() {}

  static void add(Configuration conf, String className, byte[] bytes, NumericRecord.Builder record)
      throws IOException {
    int taken = 0;
    for (Map.Entry<Integer, Number> found : byOffset(conf, className, bytes).entrySet()) {
      record.addExact(bytes, taken, found.getKey());
      record.add(Quantity.of(found.getValue()));
      taken = found.getKey() + (found.getValue() instanceof Float ? Float.BYTES : Double.BYTES);
    }
    record.addExact(bytes, taken, bytes.length);
  }

  private static Map<Integer, Number> byOffset(Configuration conf, String className, byte[] bytes) {
    Map<Integer, Number> numbers = new TreeMap<>();
    DataInputBuffer in = new DataInputBuffer();
    in.reset(bytes, bytes.length);
    InvocationHandler watcher =
        (proxy, method, arguments) -> {
          int offset = in.getPosition();
          Object result = method.invoke(in, arguments);
          if (result instanceof Float || result instanceof Double) {
            numbers.put(offset, (Number) result);
          }
          return result;
        };
    Object watched =
        Proxy.newProxyInstance(
            WritableNumbers.class.getClassLoader(), new Class<?>[] {DataInput.class}, watcher);
    try {
      ((Writable) ReflectionUtils.newInstance(conf.getClassByName(className), conf))
          .readFields((DataInput) watched);
      return numbers;
    } catch (ClassNotFoundException | IOException | RuntimeException | LinkageError unreadable) {
      // Nothing shows which bytes are numbers, so all of them stay exact.
      return Collections.emptyMap();
    }
  }
}
