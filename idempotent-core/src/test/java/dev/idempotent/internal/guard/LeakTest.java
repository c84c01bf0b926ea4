package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.InMemoryIdempotencyStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LeakTest extends GuardFixture {

  @Test
  void afterAMillionKeysHaveComeAndGoneTheHeapIsBackAtItsStartSize() throws InterruptedException {
    try (Guard busy =
        new Guard(new InMemoryIdempotencyStore(time, Long.MAX_VALUE), TTL, List.of(), time)) {
      long before = heap();
      for (int i = 0; i < 1_000_000; i++) {
        // A full store is slow, so only the last keys live long enough to fill it.
        operation.ttl(i < 970_000 ? Duration.ofMillis(1) : TTL);
        time.advanceMillis(10);
        end((Claim) now(busy.admit(call("k" + i))), RETURNED).discard();
      }
      assertThat(busy.drain(TTL)).isTrue();
      long full = heap();

      time.advance(TTL);
      now(busy.find(KEY));

      assertThat(heap()).isLessThan(full - 3_000_000).isLessThan(before + 2_000_000);
    }
  }

  private static long heap() {
    // The serial collector leaves some garbage in place in three of four collections.
    IntStream.range(0, 4).forEach(collection -> System.gc());
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
