package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static dev.idempotent.spring.simulation.Scheduler.NEVER;

import dev.idempotent.internal.guard.Time;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One process. Nothing runs in it while it is frozen, or once it is dead. */
final class Instance implements Time {
  /** When it was frozen or dead, or sent the store a command that a fault then hit. */
  final Spans hits = new Spans();

  /** The same, for as long as such a command was under way. */
  final Spans trouble = new Spans();

  final Spans pauses = new Spans();
  private final String name;
  private final Scheduler scheduler;
  private final long origin;
  private long frozenUntil;
  private long diedAt = NEVER;

  Instance(String name, Scheduler scheduler) {
    this.name = name;
    this.scheduler = scheduler;
    // No two clocks agree, and some overflow during the history.
    this.origin =
        scheduler.chance(0.2) ? Long.MAX_VALUE - scheduler.between(0, 2_000 * MS) : random();
  }

  void after(long delay, Runnable task) {
    scheduler.after(delay, () -> run(task));
  }

  private void run(Runnable task) {
    if (scheduler.now() < frozenUntil) {
      // Its threads wake in any order.
      after(frozenUntil - scheduler.now() + scheduler.between(0, MS), task);
    } else if (isAlive()) {
      task.run();
    }
  }

  /** Goes on in an application's thread, as a caller that blocks on the future does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback sees both outcomes.
  <T> void when(CompletableFuture<T> future, Consumer<T> next) {
    future.whenComplete(
        (value, failure) -> {
          if (failure != null) {
            scheduler.violated("A future that never fails has failed on " + name + ": " + failure);
          }
          after(scheduler.between(0, MS / 5), () -> next.accept(value));
        });
  }

  CompletableFuture<Boolean> delay(long time) {
    CompletableFuture<Boolean> passed = new CompletableFuture<>();
    after(time, () -> passed.complete(true));
    return passed;
  }

  void freeze(long time) {
    scheduler.trace(() -> "FAULT " + name + " freezes for " + time / MS + " ms");
    frozenUntil = Math.max(frozenUntil, scheduler.now() + time);
    stopUntil(frozenUntil + MS);
  }

  void kill() {
    scheduler.trace(() -> "FAULT " + name + " is killed");
    diedAt = Math.min(diedAt, scheduler.now());
    stopUntil(NEVER);
  }

  private void stopUntil(long end) {
    List.of(hits, trouble, pauses).forEach(spans -> spans.add(scheduler.now(), end));
  }

  boolean isAlive() {
    return diedAt == NEVER;
  }

  long diedAt() {
    return diedAt;
  }

  @Override
  public long nanos() {
    return origin + scheduler.now();
  }

  @Override
  public long random() {
    return scheduler.random.nextLong();
  }

  @Override
  public void schedule(Runnable task, Duration delay) {
    after(delay.toNanos() + scheduler.between(0, MS), task);
  }

  @Override
  public void runAside(Runnable task) {
    after(0, task);
  }

  @Override
  public void sleep(Duration time) {
    throw new UnsupportedOperationException("Nothing may block the simulation's one thread");
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return name;
  }
}
