package dev.spillway.cli.survey;

import dev.spillway.cli.WrongArgument;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** Finds and opens histories. It names them by URI, since a {@link Path} takes much more heap. */
final class HistoryFiles {
  private static final String SUFFIX = ".jhist";

  private final Configuration site;
  private final Problems problems;

  HistoryFiles(Configuration site, Problems problems) {
    this.site = site;
    this.problems = problems;
  }

  /** Returns each history once, in the order of the names. */
  List<String> find(List<String> patterns) throws WrongArgument, IOException {
    List<FileStatus> roots = new ArrayList<>();
    for (String pattern : patterns) {
      Collections.addAll(roots, matches(pattern));
    }
    SortedSet<String> found = new TreeSet<>();
    roots.forEach(root -> walk(root, found));
    return new ArrayList<>(found);
  }

  private FileStatus[] matches(String pattern) throws WrongArgument, IOException {
    try {
      Path path = new Path(pattern);
      FileSystem files = fileSystem(path);
      FileStatus[] matches = files.globStatus(path);
      if (matches == null || matches.length == 0) {
        throw new WrongArgument("no file or folder " + files.makeQualified(path));
      }
      return matches;
    } catch (IllegalArgumentException malformed) {
      throw new WrongArgument("cannot use the path '" + pattern + "': " + malformed.getMessage());
    } catch (IOException unreachable) {
      throw new IOException("cannot read " + pattern + ": " + Problems.causeOf(unreachable));
    }
  }

  private void walk(FileStatus entry, SortedSet<String> found) {
    Path path = entry.getPath();
    if (entry.isDirectory()) {
      try {
        RemoteIterator<FileStatus> children = fileSystem(path).listStatusIterator(path);
        while (children.hasNext()) {
          walk(children.next(), found);
        }
      } catch (IOException | IllegalArgumentException unlisted) {
        problems.add(Problems.Kind.UNLISTED, path.toString(), Problems.causeOf(unlisted));
      }
    } else if (path.getName().endsWith(SUFFIX)) {
      found.add(path.toUri().toString());
    }
  }

  static Path path(String history) {
    return new Path(URI.create(history));
  }

  /** A finished history's name goes on after the job's id, and a running one's ends there. */
  static Path configurationOf(Path history) {
    String stem = history.getName().replaceFirst("^(job_[\\d_]+)-.*|\\.jhist$", "$1");
    return new Path(history.getParent(), new Path(null, null, "./" + stem + "_conf.xml"));
  }

  FSDataInputStream open(Path file) throws IOException {
    return fileSystem(file).open(file);
  }

  /** The local file system would move a file that fails its checksum to a folder of bad files. */
  private FileSystem fileSystem(Path path) throws IOException {
    FileSystem files = path.getFileSystem(site);
    return files instanceof ChecksumFileSystem
        ? ((ChecksumFileSystem) files).getRawFileSystem()
        : files;
  }
}
