package dev.idempotent.spring.endings;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** How long these tests wait for what should happen at once. */
final class Patience {

  /** For steps that only a broken fixture or a hung call would miss. */
  static final Duration LIMIT = Duration.ofSeconds(30);

  private static final int POLLS = 150;

  private Patience() {}

  /**
   * Returns the first value that is as wanted, or else the last one, for the test to assert on. It
   * counts polls and not time, so it gives up after 3 s on an idle machine and later on a busy one.
   */
  static <T> T poll(Callable<T> value, Predicate<T> wanted) {
    AtomicInteger polls = new AtomicInteger();
    return Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .forever()
        .until(value, last -> wanted.test(last) || polls.incrementAndGet() == POLLS);
  }

  static boolean soon(Callable<Boolean> condition) {
    return poll(condition, holds -> holds);
  }
}
