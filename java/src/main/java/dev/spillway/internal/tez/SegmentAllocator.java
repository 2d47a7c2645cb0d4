package dev.spillway.internal.tez;

import dev.spillway.internal.engine.Merger;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.FileChunk;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.runtime.library.common.InputAttemptIdentifier;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.FetchedInputAllocatorOrderedGrouped;
import org.apache.tez.runtime.library.common.shuffle.orderedgrouped.Shuffle;
import org.apache.tez.runtime.library.common.task.local.output.TezTaskOutputFiles;

/**
 * Gives Tez's fetchers an array or a file for each segment, where the merger wants it, and passes
 * each complete one on. It is a proxy, since the interface names a class that is not public.
 */
final class SegmentAllocator implements InvocationHandler {
  private static final Class<?> ALLOCATOR = FetchedInputAllocatorOrderedGrouped.class;

  private final EdgeStatus status;
  private final EdgeFiles files;
  private final TezTaskOutputFiles places;
  private final Configuration conf;

  private final Object scheduler;
  private final Field schedulersAllocator;
  private final Class<?>[] interfaces;
  private final Method createInHeap;
  private final Method createOnDisk;
  private final Method getArray;
  private final Method getSource;

  /** Null until it serves. */
  private Merger merger;

  SegmentAllocator(
      Shuffle shuffle,
      EdgeStatus status,
      EdgeFiles files,
      TezTaskOutputFiles places,
      Configuration conf)
      throws ReflectiveOperationException {
    this.status = status;
    this.files = files;
    this.places = places;
    this.conf = conf;
    scheduler = Private.field(Shuffle.class, "scheduler").get(shuffle);
    schedulersAllocator = Private.field(besideAllocator("ShuffleScheduler"), "allocator");
    // An interface that is not public puts the proxy in Tez's package, where it may use that class.
    interfaces = new Class<?>[] {ALLOCATOR, besideAllocator("ExceptionReporter")};
    Class<?> segment = besideAllocator("MapOutput");
    Class<?> source = InputAttemptIdentifier.class;
    createInHeap =
        Private.method(
            segment, "createMemoryMapOutput", source, ALLOCATOR, int.class, boolean.class);
    createOnDisk =
        Private.method(
            segment,
            "createDiskMapOutput",
            source,
            ALLOCATOR,
            long.class,
            Configuration.class,
            int.class,
            boolean.class,
            TezTaskOutputFiles.class);
    getArray = Private.method(segment, "getMemory");
    getSource = Private.method(segment, "getAttemptIdentifier");
  }

  private static Class<?> besideAllocator(String name) throws ClassNotFoundException {
    String qualified = ALLOCATOR.getPackage().getName() + "." + name;
    return Class.forName(qualified, false, ALLOCATOR.getClassLoader());
  }

  /** Takes the place of stock's merge for all fetchers that the shuffle starts from now on. */
  void serve(Merger merger) throws IllegalAccessException {
    this.merger = merger;
    schedulersAllocator.set(
        scheduler, Proxy.newProxyInstance(ALLOCATOR.getClassLoader(), interfaces, this));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "reserve":
        return reserve(proxy, arguments[0], (long) arguments[1], arguments[2], arguments[3]);
      case "unreserve":
        merger.forget((long) arguments[0]);
        return null;
      case "closeInMemoryFile":
        byte[] array = (byte[]) Private.call(getArray, arguments[0]);
        merger.adopt(counted(Private.call(getSource, arguments[0])), array);
        return null;
      case "closeOnDiskFile":
        FileChunk file = (FileChunk) arguments[0];
        merger.adopt(
            counted(file.getInputAttemptIdentifier()),
            files.local(file.getPath()),
            file.getOffset(),
            file.getLength(),
            file.isLocalFile());
        return null;
      case "getLocalFileSystem":
        return files.fileSystem;
      default:
        return Private.call(method, this, arguments);
    }
  }

  private Object reserve(Object proxy, Object source, long size, Object storedSize, Object fetcher)
      throws Throwable {
    return merger.expectInHeap(size)
        ? Private.call(createInHeap, null, source, proxy, (int) size, true)
        : Private.call(createOnDisk, null, source, proxy, storedSize, conf, fetcher, true, places);
  }

  /** Counts a segment, and returns the number of its source. */
  private int counted(Object source) {
    status.counter(TaskCounter.MERGED_MAP_OUTPUTS).increment(1);
    return ((InputAttemptIdentifier) source).getInputIdentifier();
  }
}
