package dev.spillway.cli;

import java.io.File;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;

/** The user's program as a command line gives it, with the settings for its jobs. */
final class Program {
  static final String OPTIONS_HELP =
      String.join(
          "\n",
          "  -D NAME=VALUE         A setting for the program's jobs, unless it sets another"
              + " itself.",
          "  -conf FILE            A file of such settings.");

  /** Only those of the options. */
  final Configuration settings = new Configuration(false);

  /** The arguments of {@code hadoop jar}. */
  List<String> arguments;

  String classPath = System.getProperty("java.class.path");

  /** Returns whether {@code option} is one of the program's, and then takes its value. */
  boolean takeOption(String option, Iterator<String> rest) throws WrongArgument {
    if (option.startsWith("-D")) {
      String setting =
          option.equals("-D") ? WrongArgument.valueOf(option, rest) : option.substring(2);
      String[] nameAndValue = setting.split("=", 2);
      if (nameAndValue.length < 2) {
        throw new WrongArgument("-D takes NAME=VALUE, not " + setting);
      }
      settings.set(nameAndValue[0].trim(), nameAndValue[1]);
    } else if (option.equals("-conf") || option.equals("--conf")) {
      File file = localFile(WrongArgument.valueOf(option, rest));
      ConfigurationFile.check(file);
      try {
        settings.addResource(new Path(file.toURI()));
        // Reads the file now, so that a malformed one is a wrong argument.
        settings.size();
      } catch (RuntimeException malformed) {
        throw new WrongArgument("cannot read " + file + ": " + malformed.getMessage());
      }
    } else {
      return false;
    }
    return true;
  }

  void takeArguments(String command, List<String> rest) throws WrongArgument {
    if (rest.isEmpty()) {
      throw new WrongArgument(command + " needs the job's jar");
    }
    localFile(rest.get(0));
    arguments = rest;
  }

  static File localFile(String name) throws WrongArgument {
    File file = new File(name);
    if (!file.isFile()) {
      throw new WrongArgument("no local file " + name);
    }
    return file;
  }

  /** The site's settings, and then those of the options. */
  Configuration configuration() {
    Configuration conf = new JobConf();
    settings.forEach(setting -> conf.set(setting.getKey(), setting.getValue()));
    return conf;
  }
}
