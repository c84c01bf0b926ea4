package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.InMemoryIdempotencyStore;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LeakTest extends GuardFixture {

  @Test
  void afterAMillionKeysHaveComeAndGoneTheHeapIsBackAtItsStartSize() throws InterruptedException {
    AtomicLong millis = new AtomicLong();
    try (Guard busy =
        new Guard(
            new InMemoryIdempotencyStore(() -> Instant.ofEpochMilli(millis.get()), Long.MAX_VALUE),
            TTL,
            List.of())) {
      long before = heap();
      for (int i = 0; i < 1_000_000; i++) {
        millis.addAndGet(10);
        busy.run(call("k" + i), claim -> null);
      }
      assertThat(busy.drain(TTL)).isTrue();
      long full = heap();

      millis.addAndGet(TTL.toMillis());
      busy.find(KEY).join();

      assertThat(heap()).isLessThan(full - 3_000_000).isLessThan(before + 2_000_000);
    }
  }

  private static long heap() {
    // The serial collector leaves some garbage in place in three of four collections.
    IntStream.range(0, 4).forEach(collection -> System.gc());
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
