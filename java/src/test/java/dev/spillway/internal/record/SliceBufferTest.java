package dev.spillway.internal.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.io.DataInputBuffer;
import org.junit.jupiter.api.Test;

class SliceBufferTest {
  private static final int CALLS = 10;

  @Test
  void itAnswersEveryCallAsHadoopsOwnBufferDoes() throws IOException {
    Random random = new Random(1);
    byte[][] arrays = {new byte[40], new byte[60]};
    Arrays.stream(arrays).forEach(random::nextBytes);
    DataInputBuffer hadoop = new DataInputBuffer();
    DataInputBuffer ours = new SliceBuffer();
    for (int step = 0; step < 20_000; step++) {
      int call = step == 0 ? 0 : random.nextInt(CALLS);
      byte[] array = arrays[random.nextInt(arrays.length)];
      int start = random.nextInt(20);
      int length = random.nextInt(20);
      assertEquals(
          answer(hadoop, call, array, start, length),
          answer(ours, call, array, start, length),
          "call " + call);
      assertSame(hadoop.getData(), ours.getData());
      assertEquals(hadoop.getPosition(), ours.getPosition(), "call " + call);
      assertEquals(hadoop.getLength(), ours.getLength());
    }
  }

  private static String answer(DataInputBuffer in, int call, byte[] array, int start, int length)
      throws IOException {
    byte[] read = new byte[start + length];
    try {
      switch (call) {
        case 0:
          in.reset(array, start, length);
          return "";
        case 1:
          in.reset(array, length);
          return "";
        case 2:
          return "" + in.read();
        case 3:
          return in.read(read, start, length) + Arrays.toString(read);
        case 4:
          return "" + in.readLong();
        case 5:
          return "" + in.skip(length - 2);
        case 6:
          return "" + in.skipBytes(length);
        case 7:
          in.mark(length);
          return "" + in.markSupported();
        case 8:
          in.reset();
          return "";
        default:
          return "" + in.available();
      }
    } catch (EOFException end) {
      return "the end";
    }
  }
}
