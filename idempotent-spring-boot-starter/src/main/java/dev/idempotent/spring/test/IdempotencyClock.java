package dev.idempotent.spring.test;

import dev.idempotent.internal.guard.Guard;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * The time by which keys expire under {@link AutoConfigureIdempotency}. It stands still, so that a
 * slow machine cannot fail a test. It is no {@code Clock}, and so never takes the place of the
 * application's.
 */
public final class IdempotencyClock {

  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private final Supplier<Guard> guard;

  IdempotencyClock(Supplier<Guard> guard) {
    this.guard = guard;
  }

  /** Lets this much time pass. To a call that is running, it is as if its process had frozen. */
  public void advance(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("The clock only moves forward, but was given " + time);
    }
    awaitCompletions();
    now.updateAndGet(before -> before.plus(time));
  }

  Instant now() {
    return Objects.requireNonNull(now.get());
  }

  /** A call that has returned may still have its completion on the way to the store. */
  void awaitCompletions() {
    try {
      guard.get().drain(Duration.ZERO);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
