package dev.idempotent.faults;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Pauses and waits. */
final class Time {

  private Time() {}

  static void pass(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(interrupted);
    }
  }

  /** Returns whether the condition came true within the limit. */
  static boolean await(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start >= limit.toNanos()) {
        return false;
      }
      pass(Duration.ofMillis(20));
    }
    return true;
  }

  /** Waits as long as a heavily loaded machine can need, and then fails. */
  static void require(String what, BooleanSupplier condition) {
    if (!await(Duration.ofMinutes(10), condition)) {
      throw new IllegalStateException("Gave up waiting for " + what);
    }
  }
}
