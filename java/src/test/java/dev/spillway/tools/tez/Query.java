package dev.spillway.tools.tez;

import dev.spillway.rig.RowDigest;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A script that writes its result to the folder {@code OUT}, and the columns that sort it. */
final class Query {
  final String name;
  private final String script;
  private final int[] sortedColumns;

  Query(String name, String script, int... sortedColumns) {
    this.name = name;
    this.script = script;
    this.sortedColumns = sortedColumns;
  }

  Path output(Path run) {
    return new Path(run, name);
  }

  String script(Path run) {
    return script.replace("'OUT'", "'" + output(run) + "'") + ";\n";
  }

  String digest(Configuration conf, Path run) throws IOException, ClassNotFoundException {
    return script.contains("STORED AS ORC")
        ? RowDigest.ofOrc(conf, output(run), sortedColumns)
        : RowDigest.ofText(conf, output(run), sortedColumns);
  }

  @Override
  public String toString() {
    return name;
  }
}
