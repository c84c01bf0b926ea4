package dev.idempotent.internal.guard;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Real time. Each of its two threads starts when it is first needed. */
final class SystemTime implements Time {

  private static final long SEED = new SecureRandom().nextLong();

  private final ScheduledExecutorService timer = thread("idempotent-timer");
  private final ScheduledExecutorService aside = thread("idempotent-listeners");

  private static ScheduledExecutorService thread(String name) {
    return new ScheduledThreadPoolExecutor(
        1, task -> BlockingPool.daemon(name, task), new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  /** The clock keeps JVMs apart that were restored from one snapshot, random state and all. */
  @Override
  public long random() {
    return SEED ^ ThreadLocalRandom.current().nextLong() ^ nanos();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A tick catches everything.
  public void schedule(Runnable task, Duration delay) {
    timer.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void runAside(Runnable task) {
    aside.execute(task);
  }

  @Override
  public void sleep(Duration time) throws InterruptedException {
    Thread.sleep(time.toMillis());
  }

  @Override
  public void close() {
    timer.shutdownNow();
    aside.shutdown();
  }
}
