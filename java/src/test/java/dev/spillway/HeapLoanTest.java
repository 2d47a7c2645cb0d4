package dev.spillway;

import static dev.spillway.rig.Messages.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.spillway.rig.FullHeap;
import dev.spillway.rig.MapTaskRig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The buffer comes out of the heap's share. {@code scripts/test --matrix} has other JVMs and sizes.
 */
class HeapLoanTest {
  @ParameterizedTest
  @CsvSource({"G1, 12", "Parallel, 100", "Serial, 100", "G1, 8000000"})
  void withAFullHeapMemoryIsNearStocks(String collector, int valueBytes) throws Exception {
    System.out.println(
        FullHeap.assertNearStock(300, 256, 48, valueBytes, "-XX:+Use" + collector + "GC"));
  }

  /** ZGC's heap is shared memory, which stays resident. */
  @Test
  void whereBorrowingDoesNotWorkTheCapStays() throws Exception {
    FullHeap capped = FullHeap.run(MapTaskRig.SPILLWAY, 408, 256, 24, 1000, "-XX:+UseZGC");
    assertEquals(1, capped.nativeTasks);
    assertContains(capped.log, "memory: 20 MB", "the heap cannot lend 4 MB");
    FullHeap full = FullHeap.run(MapTaskRig.SPILLWAY, 300, 256, 8, 1000, "-XX:+UseZGC");
    assertEquals(0, full.nativeTasks);
    assertContains(full.log, "Spillway falls back", "the heap cannot lend 8 MB");
  }
}
