package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Logs what the guard does, at a bounded rate: a retry storm or an outage must not flood the log.
 */
final class GuardLog implements GuardListener {

  private static final Log LOG = LogFactory.getLog("dev.idempotent");
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Throttle duplicates = new Throttle(LOG::info);
  private final Throttle unknown = new Throttle(LOG::warn);
  private final Throttle unguarded = new Throttle(LOG::warn);
  private final Throttle lost = new Throttle(LOG::error);
  private final Throttle storeFailures = new Throttle(LOG::warn);

  @Override
  public void endedUnusually(Call call, Outcome outcome) {
    switch (outcome) {
      case STORE_UNAVAILABLE -> {}
      case UNGUARDED -> {
        String ran = call.operation().isRecorded() ? "Ran under its row alone" : "Ran unguarded";
        unguarded.log(() -> ran + ", since the store is down: " + call.key());
      }
      case ABANDONED, OUTCOME_UNKNOWN ->
          unknown.log(
              () ->
                  "Outcome unknown; check whether the work was done, then free the key: "
                      + call.key());
      default -> duplicates.log(() -> "Duplicate (" + outcome.label() + "): " + call.key());
    }
  }

  @Override
  public void claimLost(Call call) {
    String risk = call.operation().isRecorded() ? "only its row guards it" : "a duplicate may run";
    lost.log(() -> "The key was lost before its call was recorded, so " + risk + ": " + call.key());
  }

  @Override
  public void storeCalled(String command, long nanos, @Nullable Throwable failure) {
    if (failure != null) {
      storeFailures.log(() -> "The store failed at " + command + ": " + failure);
    }
  }

  /** Lets a few lines through in each period, and leaves the rest to the debug level. */
  static final class Throttle {
    private static final int LINES_PER_PERIOD = 10;

    private final Consumer<Object> logger;
    private final AtomicLong periodStart = new AtomicLong(System.nanoTime());
    private final AtomicLong lines = new AtomicLong();

    Throttle(Consumer<Object> logger) {
      this.logger = logger;
    }

    void log(Supplier<String> line) {
      long start = periodStart.get();
      long now = System.nanoTime();
      long leftOut =
          now - start > QUIET_NANOS && periodStart.compareAndSet(start, now)
              ? lines.getAndSet(0) - LINES_PER_PERIOD
              : 0;
      if (lines.incrementAndGet() <= LINES_PER_PERIOD) {
        logger.accept(
            leftOut > 0
                ? line.get() + " (and " + leftOut + " like it that were not logged)"
                : line.get());
      } else if (LOG.isDebugEnabled()) {
        LOG.debug(line.get());
      }
    }
  }
}
