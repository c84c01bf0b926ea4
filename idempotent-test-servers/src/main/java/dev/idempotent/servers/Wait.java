package dev.idempotent.servers;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waiting, with a limit that a heavily loaded machine still meets. */
final class Wait {
  private static final Duration LIMIT = Duration.ofMinutes(4);

  private Wait() {}

  static void until(BooleanSupplier condition, Supplier<String> what) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > LIMIT.toNanos()) {
        throw new IllegalStateException("Gave up after " + LIMIT + " waiting for " + what.get());
      }
      try {
        Thread.sleep(20);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting for " + what.get(), e);
      }
    }
  }
}
