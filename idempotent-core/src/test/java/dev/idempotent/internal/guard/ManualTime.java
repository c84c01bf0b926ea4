package dev.idempotent.internal.guard;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;

/** Time that stands still until a test moves it. Whatever falls due runs on the test's thread. */
final class ManualTime implements Time, InstantSource {

  /** Readings overflow early in each test, as those of {@link System#nanoTime} may at any time. */
  private static final long ORIGIN = Long.MAX_VALUE - Duration.ofMillis(50).toNanos();

  private final Queue<Task> scheduled = new PriorityQueue<>(Comparator.comparingLong(Task::due));
  private final Queue<Runnable> aside = new ArrayDeque<>();
  private long elapsed;
  private boolean closed;

  /** While this is set, tasks that were put aside wait, as they would behind one that blocks. */
  boolean asideIsStuck;

  void advance(Duration span) {
    long end = elapsed + span.toNanos();
    runWhatIsAside();
    while (!scheduled.isEmpty() && scheduled.element().due <= end) {
      Task next = scheduled.remove();
      elapsed = next.due;
      next.work.run();
      runWhatIsAside();
    }
    elapsed = end;
  }

  void advanceMillis(long millis) {
    advance(Duration.ofMillis(millis));
  }

  void tick() {
    advance(Ticker.TICK);
  }

  Duration elapsed() {
    return Duration.ofNanos(elapsed);
  }

  boolean isIdle() {
    return scheduled.isEmpty();
  }

  @Override
  public Instant instant() {
    return Instant.EPOCH.plusNanos(elapsed);
  }

  @Override
  public long random() {
    return ThreadLocalRandom.current().nextLong();
  }

  @Override
  public long nanos() {
    return ORIGIN + elapsed;
  }

  @Override
  public void schedule(Runnable task, Duration delay) {
    if (!closed) {
      scheduled.add(new Task(elapsed + delay.toNanos(), task));
    }
  }

  @Override
  public void runAside(Runnable task) {
    aside.add(task);
  }

  @Override
  public void sleep(Duration time) {
    advance(time);
  }

  @Override
  public void close() {
    closed = true;
    scheduled.clear();
  }

  private void runWhatIsAside() {
    while (!asideIsStuck && !aside.isEmpty()) {
      aside.remove().run();
    }
  }

  private record Task(long due, Runnable work) {}
}
