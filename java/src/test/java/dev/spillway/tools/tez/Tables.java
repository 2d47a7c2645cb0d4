package dev.spillway.tools.tez;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Seeded input as text: a shop's sales and customers, and lines of words. */
final class Tables {
  static final String SALES = "/input/sales";
  static final String CUSTOMERS = "/input/customers";
  static final String WORDS = "/input/words";

  private static final int FILES = 4;
  private static final int SALES_PER_CUSTOMER = 6;
  private static final int DAYS = 3 * 365;
  private static final String[] STATUSES =
      "DELIVERED DELIVERED DELIVERED SHIPPED PENDING RETURNED".split(" ");
  private static final String[] SEGMENTS =
      "RETAIL BUSINESS EDUCATION GOVERNMENT WHOLESALE".split(" ");

  private final SplittableRandom random = new SplittableRandom(28);
  private final FileSystem files;
  private final boolean isAwkward;
  private final String[] words;
  private final String[] cities;

  /** Awkward input has letters beyond ASCII, and a null in one field of twenty. */
  Tables(FileSystem files, boolean isAwkward) {
    this.files = files;
    this.isAwkward = isAwkward;
    words = makeWords(500_000, 3, 10);
    cities = makeWords(1000, 6, 14);
  }

  private String[] makeWords(int count, int shortest, int longest) {
    int[] letters =
        ("abcdefghijklmnopqrstuvwxyz" + (isAwkward ? "\u00e9\uff5e\ud83d\ude00" : ""))
            .codePoints()
            .toArray();
    String[] made = new String[count];
    for (int at = 0; at < count; at++) {
      int length = random.nextInt(shortest, longest + 1);
      int[] word = random.ints(length, 0, letters.length).map(index -> letters[index]).toArray();
      made[at] = new String(word, 0, length);
    }
    return made;
  }

  /** A number below the bound, with about Zipf's distribution. */
  private int skewed(int bound) {
    return (int) Math.pow(bound + 1, random.nextDouble()) - 1;
  }

  private String phrase(int length, int vocabulary) {
    String[] phrase = new String[length];
    Arrays.setAll(phrase, at -> words[skewed(vocabulary)]);
    return String.join(" ", phrase);
  }

  private String cityOf(int customer) {
    return cities[new SplittableRandom(customer).nextInt(cities.length)];
  }

  void writeShop(int sales) throws IOException {
    int customers = sales / SALES_PER_CUSTOMER;
    LocalDate opening = LocalDate.of(2022, 1, 1);
    write(
        SALES,
        FILES,
        sales,
        order -> {
          int customer = random.nextInt(customers);
          long session = new SplittableRandom(8L * customer + random.nextInt(5)).nextLong();
          return row(
              order,
              customer,
              skewed(100_000),
              random.nextInt(500),
              opening.plusDays((long) order * DAYS / sales),
              random.nextInt(1, 21),
              BigDecimal.valueOf(random.nextInt(50_000), 2),
              STATUSES[random.nextInt(STATUSES.length)],
              cityOf(customer),
              Long.toHexString(session),
              phrase(4, 5000));
        });
    write(
        CUSTOMERS,
        1,
        customers,
        customer -> {
          String name = phrase(1, 5000) + " " + phrase(1, 50_000);
          return row(
              customer,
              name,
              name.replace(' ', '.') + customer + "@example.com",
              cityOf(customer),
              SEGMENTS[random.nextInt(SEGMENTS.length)],
              opening.minusDays(random.nextInt(6000, 26_000)));
        });
  }

  void writeWords(int count) throws IOException {
    write(WORDS, FILES, count / 12, line -> phrase(12, words.length));
  }

  private String row(Object... fields) {
    StringJoiner row = new StringJoiner("\t");
    for (Object field : fields) {
      row.add(isAwkward && random.nextInt(20) == 0 ? "" : field.toString());
    }
    return row.toString();
  }

  private void write(String folder, int parts, int lines, IntFunction<String> line)
      throws IOException {
    int next = 0;
    for (long part = 1; part <= parts; part++) {
      try (Writer out =
          new BufferedWriter(
              new OutputStreamWriter(files.create(new Path(folder, "part-" + part)), UTF_8))) {
        while (next < lines * part / parts) {
          out.write(line.apply(next++) + "\n");
        }
      }
    }
  }
}
