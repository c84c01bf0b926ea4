package dev.idempotent.internal.guard;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The one timer. Time-outs, renewals, batches and polls all ride on its tick, so a call schedules
 * nothing of its own. It sleeps while no chore has work.
 */
final class Ticker implements AutoCloseable {

  static final Duration TICK = Duration.ofMillis(20);

  private static final System.Logger LOG = System.getLogger(Ticker.class.getName());

  private final List<Chore> chores = new CopyOnWriteArrayList<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ScheduledExecutorService timer =
      new ScheduledThreadPoolExecutor(
          1,
          task -> BlockingPool.daemon("idempotent-timer", task),
          new ThreadPoolExecutor.DiscardPolicy());

  void add(Chore chore) {
    chores.add(chore);
  }

  /** To be called after giving a chore work. */
  @SuppressWarnings("FutureReturnValueIgnored") // A tick catches everything.
  void wake() {
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      timer.schedule(this::tick, TICK.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private void tick() {
    scheduled.set(false);
    for (Chore chore : chores) {
      try {
        if (chore.tick(System.nanoTime())) {
          wake();
        }
      } catch (Throwable failure) {
        LOG.log(Level.ERROR, "A timer chore failed", failure);
        wake();
      }
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /** Recurring work that never blocks. */
  @FunctionalInterface
  interface Chore {
    /** Does what is due at this {@code nanoTime}, and returns whether work remains. */
    boolean tick(long now);
  }
}
