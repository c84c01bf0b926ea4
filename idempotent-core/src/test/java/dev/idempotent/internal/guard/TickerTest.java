package dev.idempotent.internal.guard;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TickerTest {

  private final Ticker ticker = new Ticker();
  private final AtomicInteger ticks = new AtomicInteger();

  @AfterEach
  void closeTicker() {
    ticker.close();
  }

  @Test
  void ticksWhileWorkRemainsAndThenSleeps() {
    ticker.add(now -> ticks.incrementAndGet() < 3);

    ticker.wake();

    await().during(Duration.ofMillis(200)).until(() -> ticks.get() == 3);
  }

  @Test
  void aChoreThatThrowsIsTriedAgain() {
    ticker.add(
        now -> {
          if (ticks.incrementAndGet() == 1) {
            throw new IllegalStateException("broken on purpose");
          }
          return false;
        });

    ticker.wake();

    await().until(() -> ticks.get() == 2);
  }
}
