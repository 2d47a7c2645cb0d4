package dev.spillway.cli;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/** Users' programs. Each takes its output folder, and its jobs read the file {@code in}. */
final class Programs {
  private Programs() {}

  private static Job job(Configuration conf, String output) throws IOException {
    Job job = Job.getInstance(conf);
    job.getConfiguration().setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
    FileInputFormat.setInputPaths(job, "in");
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  private static void touch(String name) {
    try {
      Files.write(Paths.get(name), new byte[0]);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public static final class OneJob {
    public static void main(String[] arguments) throws Exception {
      System.exit(job(new Configuration(), arguments[0]).waitForCompletion(false) ? 0 : 1);
    }
  }

  /** Works under the class loader that the threads of Java's common pool have. */
  public static final class UnderTheSystemsLoader {
    public static void main(String[] arguments) throws Exception {
      Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
      OneJob.main(arguments);
    }
  }

  /** With {@link ServiceShuffle}, it stands for a remote shuffle service. */
  public static final class ServiceCollector<K, V> extends MapTask.MapOutputBuffer<K, V> {
    static volatile boolean hasSent;

    @Override
    public void flush() throws IOException, ClassNotFoundException, InterruptedException {
      super.flush();
      hasSent = true;
    }
  }

  public static final class ServiceShuffle<K, V> extends Shuffle<K, V> {
    @Override
    public RawKeyValueIterator run() throws IOException, InterruptedException {
      RawKeyValueIterator records = super.run();
      boolean hasMore = !ServiceCollector.hasSent;
      while (hasMore) {
        hasMore = records.next();
      }
      return records;
    }
  }

  /** Its output is empty unless both of its plug-ins ran. */
  public static final class WithAService {
    public static void main(String[] arguments) throws Exception {
      Job job = job(new Configuration(), arguments[0]);
      job.getConfiguration().set(PlugIns.COLLECTOR, ServiceCollector.class.getName());
      job.getConfiguration().set(PlugIns.SHUFFLE, ServiceShuffle.class.getName());
      job.waitForCompletion(false);
    }
  }

  /** Sets a collector at the last moment at which a job's code can. */
  public static final class ChoosingInput extends TextInputFormat {
    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
      job.getConfiguration().set(PlugIns.COLLECTOR, ServiceCollector.class.getName());
      return super.getSplits(job);
    }
  }

  /** A plain job, and then one that starts from its settings and gets a collector of its own. */
  public static final class TwoJobs {
    public static void main(String[] arguments) throws Exception {
      Job first = job(new Configuration(), arguments[0]);
      first.waitForCompletion(false);
      Job second = job(first.getConfiguration(), arguments[0] + "-2");
      second.setInputFormatClass(ChoosingInput.class);
      second.waitForCompletion(false);
    }
  }

  /** Its map ends only once the default file system has the file {@code go}. */
  public static final class Waiting extends Mapper<Object, Text, Object, Text> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      Path go = new Path("go");
      while (!go.getFileSystem(context.getConfiguration()).exists(go)) {
        Thread.sleep(100);
      }
    }
  }

  public static final class SubmitsAndExits {
    public static void main(String[] arguments) throws Exception {
      Job job = job(new Configuration(), arguments[0]);
      job.setMapperClass(Waiting.class);
      job.submit();
      System.exit(0);
    }
  }

  /** Makes the file {@code ready}, and then the file {@code hooked} in a slow shutdown hook. */
  public static final class WaitsForASignal {
    public static void main(String[] arguments) throws Exception {
      Runtime.getRuntime().addShutdownHook(new Thread(WaitsForASignal::cleanUp));
      if (arguments.length > 1) {
        Job job = job(new Configuration(), arguments[0]);
        job.setMapperClass(Waiting.class);
        job.submit();
      }
      touch("ready");
      Thread.sleep(1000L * Commands.PATIENCE_SECONDS);
    }

    private static void cleanUp() {
      try {
        Thread.sleep(200);
      } catch (InterruptedException interrupt) {
        throw new IllegalStateException(interrupt);
      }
      touch("hooked");
    }
  }

  /** Prints what it finds around it, and throws while another thread is still at work. */
  public static final class LooksAround {
    public static void main(String[] arguments) throws Exception {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      for (String name : new String[] {"in-root", "in-classes", "in-lib", "log4j.properties"}) {
        String place = String.valueOf(loader.getResource(name));
        System.out.println(name + ": " + place.replaceAll("/.*(unjar\\d+|run-\\d+/jar)", ""));
      }
      System.out.println("arguments: " + String.join("|", arguments));
      System.out.println("standard input: " + (char) System.in.read());
      System.out.println(
          "class path: " + System.getProperty("java.class.path").split(File.pathSeparator).length);
      Thread main = Thread.currentThread();
      new Thread(() -> outlive(main)).start();
      throw new IOException("the program's own");
    }

    private static void outlive(Thread main) {
      try {
        main.join();
      } catch (InterruptedException interrupt) {
        throw new IllegalStateException(interrupt);
      }
      System.out.println("outlived " + main.getName());
    }
  }
}
