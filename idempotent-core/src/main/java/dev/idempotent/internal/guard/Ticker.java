package dev.idempotent.internal.guard;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * The guard's clock and its one timer. Time-outs, renewals, batches and polls all ride on its tick,
 * so a call schedules nothing of its own. It sleeps while no chore has work.
 *
 * <p>The guard reads the time nowhere else, so a test can give it a {@link Time} of its own.
 */
final class Ticker implements AutoCloseable {

  static final Duration TICK = Duration.ofMillis(20);

  private static final System.Logger LOG = System.getLogger(Ticker.class.getName());

  private final List<Chore> chores = new CopyOnWriteArrayList<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Time time;

  Ticker(Time time) {
    this.time = time;
  }

  /** Returns the time in nanoseconds. Only differences between two readings mean anything. */
  long now() {
    return time.nanos();
  }

  long random() {
    return time.random();
  }

  void add(Chore chore) {
    chores.add(chore);
  }

  /** To be called after giving a chore work. */
  void wake() {
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      time.schedule(this::tick, TICK);
    }
  }

  /** Blocks until the condition holds or the limit has passed, and returns whether it holds. */
  boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
    long start = now();
    while (!condition.getAsBoolean()) {
      if (now() - start >= limit.toNanos()) {
        return false;
      }
      time.sleep(TICK);
    }
    return true;
  }

  private void tick() {
    scheduled.set(false);
    for (Chore chore : chores) {
      try {
        if (chore.tick(now())) {
          wake();
        }
      } catch (Throwable failure) {
        LOG.log(System.Logger.Level.ERROR, "A timer chore failed", failure);
        wake();
      }
    }
  }

  @Override
  public void close() {
    time.close();
  }

  /** Recurring work that never blocks. */
  @FunctionalInterface
  interface Chore {
    /** Does what is due at this time, and returns whether work remains. */
    boolean tick(long now);
  }
}
