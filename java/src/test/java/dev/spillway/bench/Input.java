package dev.spillway.bench;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A workload's records as flat arrays, which a trial loads before its clock starts. */
final class Input implements Serializable {
  private static final long serialVersionUID = 1;

  final int[] partitions;

  /** String {@code i} reaches from {@code starts[i]} to {@code starts[i + 1]}. */
  final int[] starts;

  final long[] numbers;
  byte[] bytes = new byte[1 << 16];

  private int strings;

  Input(int records, int stringsEach, int numbersEach) {
    partitions = new int[records];
    starts = new int[records * stringsEach + 1];
    numbers = new long[records * numbersEach];
  }

  int records() {
    return partitions.length;
  }

  int length(int string) {
    return starts[string + 1] - starts[string];
  }

  void add(String string) {
    add(string.getBytes(StandardCharsets.ISO_8859_1));
  }

  void add(byte[] string) {
    int start = starts[strings];
    if (start + string.length > bytes.length) {
      bytes = Arrays.copyOf(bytes, (start + string.length) / 2 * 3);
    }
    System.arraycopy(string, 0, bytes, start, string.length);
    starts[++strings] = start + string.length;
  }

  /** Sends the record where a hash of its last string says. */
  void hashPartition(int record, int partitionCount) {
    int hash = 1;
    for (int at = starts[strings - 1]; at < starts[strings]; at++) {
      hash = 31 * hash + bytes[at];
    }
    partitions[record] = (hash & Integer.MAX_VALUE) % partitionCount;
  }

  void save(Path file) throws IOException {
    bytes = Arrays.copyOf(bytes, starts[strings]);
    try (ObjectOutputStream out =
        new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 20))) {
      out.writeObject(this);
    }
  }

  static Input load(Path file) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 20))) {
      return (Input) in.readObject();
    }
  }
}
