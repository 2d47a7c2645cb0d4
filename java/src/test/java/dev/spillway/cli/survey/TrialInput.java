package dev.spillway.cli.survey;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.Function;

/** The seeded inputs of the jobs that the estimate is fitted and checked on, in two files each. */
enum TrialInput {
  PROSE(400_000, random -> words(random, 10, 300_000)),
  ARTICLES(300_000, random -> words(random, 14, 40_000)),
  DOCUMENTS(36_000, random -> words(random, 700, 100_000)),
  PAIRS(2_500_000, random -> random.nextInt(200_000) + "\t" + random.nextInt(1_000_000_000)),
  /** A user, a time, an address, an amount and a query. */
  VISITS(1_200_000, TrialInput::visit),
  /** TeraSort's records have 100 bytes, of which the line's end is the last. */
  TERA(1_500_000, random -> printable(random, 99));

  private final int linesInFile;
  private final Function<SplittableRandom, String> line;

  TrialInput(int linesInFile, Function<SplittableRandom, String> line) {
    this.linesInFile = linesInFile;
    this.line = line;
  }

  /** Returns the input's folder, which it fills unless an earlier run has. */
  Path writeUnder(Path parent) throws IOException {
    Path folder = parent.resolve(name());
    if (Files.exists(folder)) {
      return folder;
    }
    Path draft = Files.createTempDirectory(Files.createDirectories(parent), "draft");
    SplittableRandom random = new SplittableRandom(ordinal());
    for (int file = 0; file < 2; file++) {
      try (Writer out = Files.newBufferedWriter(draft.resolve("part-" + file))) {
        for (int at = 0; at < linesInFile; at++) {
          out.append(line.apply(random)).append('\n');
        }
      }
    }
    return Files.move(draft, folder);
  }

  private static String visit(SplittableRandom random) {
    return String.join(
        "\t",
        "user" + random.nextInt(300_000),
        Long.toString(1_700_000_000_000L + random.nextLong(86_400_000)),
        "https://shop.example/catalogue/" + words(random, 3, 2000).replace(' ', '/'),
        Integer.toString(1 + random.nextInt(50_000)),
        words(random, 4, 50_000));
  }

  /** A word's frequency falls with its rank, as in a natural language. */
  private static String words(SplittableRandom random, int count, int vocabulary) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < count; at++) {
      long rank = (long) Math.pow(vocabulary, random.nextDouble());
      long letters = new SplittableRandom(rank).nextLong() >>> 1;
      text.append(at == 0 ? "" : " ");
      for (long left = 2 + letters % 7; left > 0; left--) {
        letters /= 26;
        text.append((char) ('a' + letters % 26));
      }
    }
    return text.toString();
  }

  private static String printable(SplittableRandom random, int length) {
    StringBuilder text = new StringBuilder();
    random.ints(length, '!', '~' + 1).forEach(text::appendCodePoint);
    return text.toString();
  }
}
