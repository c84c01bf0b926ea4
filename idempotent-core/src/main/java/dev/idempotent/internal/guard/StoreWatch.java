package dev.idempotent.internal.guard;

import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Follows how the store copes, and says when new work must be refused without being sent: while the
 * store is silent, or has more queued than it can answer in time. Renewals and completions are
 * never refused.
 */
final class StoreWatch {

  private static final int FAILURES_IN_AN_OUTAGE = 3;

  /** A failure that comes sooner costs its caller nothing, so the next caller may as well try. */
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** So many operations may be unanswered however slow the store is. */
  private static final int ALWAYS_ALLOWED = 128;

  private final IdempotencyStore store;
  private final Ticker ticker;
  private final long timeout;
  private final LongAdder unanswered = new LongAdder();
  private final LongAdder newAnswers = new LongAdder();

  // Both count since the last answer.
  private final AtomicInteger failures = new AtomicInteger();
  private final AtomicInteger slowFailures = new AtomicInteger();

  private volatile String failedKey = "";
  private volatile boolean overloaded;

  // Only the timer's thread uses these.
  private double recentAnswers;
  private long lastTick;
  private long lastProbe;
  private int probes;

  StoreWatch(IdempotencyStore store, Duration timeout, Ticker ticker) {
    this.store = store;
    this.ticker = ticker;
    this.timeout = timeout.toNanos();
    this.lastTick = ticker.now();
    this.lastProbe = lastTick - PROBE_NANOS;
  }

  /** Returns why new work cannot be sent now, or null if it can. */
  @Nullable NotSentException refusal() {
    if (slowFailures.get() >= FAILURES_IN_AN_OUTAGE) {
      return new NotSentException("The store has stopped answering, and is being probed");
    }
    return overloaded
        ? new NotSentException("The store has more to do than it can answer in time")
        : null;
  }

  boolean isAvailable() {
    return failures.get() < FAILURES_IN_AN_OUTAGE && !overloaded;
  }

  void sent() {
    unanswered.increment();
  }

  void answered() {
    unanswered.decrement();
    newAnswers.increment();
    recovered();
  }

  void failed(String key, long nanos) {
    unanswered.decrement();
    failedKey = key;
    failures.updateAndGet(StoreWatch::oneMore);
    if (nanos >= Math.min(SLOW_NANOS, timeout / 2)) {
      slowFailures.updateAndGet(StoreWatch::oneMore);
    }
    ticker.wake();
  }

  private static int oneMore(int count) {
    return Math.min(count + 1, FAILURES_IN_AN_OUTAGE);
  }

  private void recovered() {
    if (isFailing()) {
      failures.set(0);
      slowFailures.set(0);
    }
  }

  /** An answer that comes along with a failure may leave just one of the counts above zero. */
  private boolean isFailing() {
    return failures.get() > 0 || slowFailures.get() > 0;
  }

  /**
   * Takes how long the oldest unanswered operation has waited, and returns whether work remains.
   */
  boolean tick(long now, long longestWait) {
    // About as many as the store has answered in the last half of a time-out.
    recentAnswers *= Math.exp((lastTick - now) / (0.5 * timeout));
    recentAnswers += (double) newAnswers.sumThenReset();
    lastTick = now;
    // A burst is no overload for as long as the store keeps up with it.
    overloaded = longestWait > timeout / 4 && unanswered.sum() > recentAnswers + ALWAYS_ALLOWED;
    if (isFailing() && now - lastProbe >= PROBE_NANOS) {
      lastProbe = now;
      probe(now);
    }
    return isFailing();
  }

  /** It also gives a client the chance to replace a dead connection, although no call comes. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failed probe is simply due again.
  private void probe(long now) {
    // Another key each time, so that one dead shard does not close the whole store. Braces tie
    // a key to its shard, but an ACL may demand them, so every other probe goes without.
    String key = (probes % 2 == 0 ? failedKey : failedKey.replace("{", "")) + "#" + probes++;
    TimedStore.send(() -> store.find(key))
        .thenRun(
            () -> {
              if (ticker.now() - now < timeout) {
                recovered();
              }
            });
  }
}
