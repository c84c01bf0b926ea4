package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TickerTest {

  private final ManualTime time = new ManualTime();
  private final Ticker ticker = new Ticker(time);
  private final AtomicInteger ticks = new AtomicInteger();

  @Test
  void ticksWhileWorkRemainsAndThenSleeps() {
    ticker.add(now -> ticks.incrementAndGet() < 3);

    ticker.wake();
    time.advanceMillis(200);

    assertThat(ticks).hasValue(3);
    assertThat(time.isIdle()).isTrue();
  }

  @Test
  void manyWakeUpsShareOneTick20MillisecondsLater() {
    ticker.add(now -> ticks.incrementAndGet() < 0);
    ticker.wake();
    ticker.wake();

    time.advanceMillis(19);
    assertThat(ticks).hasValue(0);
    time.advanceMillis(1);
    assertThat(ticks).hasValue(1);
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
    time.advanceMillis(200);

    assertThat(ticks).hasValue(2);
  }
}
