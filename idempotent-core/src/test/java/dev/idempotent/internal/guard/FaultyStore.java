package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The in-memory store behind a network that a test can break. */
final class FaultyStore implements IdempotencyStore {

  final InMemoryIdempotencyStore real;
  final Queue<Change> changes = new ConcurrentLinkedQueue<>();
  final AtomicInteger batches = new AtomicInteger();
  final AtomicInteger finds = new AtomicInteger();
  final AtomicInteger claims = new AtomicInteger();
  volatile boolean down;
  volatile boolean throwing;
  private volatile CompletableFuture<Void> thawed = completedFuture(null);

  private volatile Supplier<CompletableFuture<Void>> turn = () -> thawed;

  FaultyStore(InstantSource clock) {
    real = new InMemoryIdempotencyStore(clock, Long.MAX_VALUE);
  }

  void freeze() {
    thawed = new CompletableFuture<>();
  }

  /** From now on it does one command at a time, and each answer is on its way for a while. */
  void serveInTurn(ManualTime time, Duration work, Duration travel) {
    AtomicLong freeAt = new AtomicLong();
    turn =
        () -> {
          long now = time.elapsed().toNanos();
          long doneAt = freeAt.updateAndGet(at -> Math.max(at, now) + work.toNanos());
          CompletableFuture<Void> served = new CompletableFuture<>();
          time.schedule(() -> served.complete(null), travel.plusNanos(doneAt - now));
          return served;
        };
  }

  void thaw() {
    thawed.complete(null);
  }

  Optional<Entry> peek(String key) {
    return real.find(key).join();
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    claims.incrementAndGet();
    return send(() -> real.claim(key, owner, hold));
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    changes.add(change);
    return send(() -> real.update(change));
  }

  @Override
  public List<CompletableFuture<Boolean>> updateAll(List<Change> batch) {
    batches.incrementAndGet();
    return IdempotencyStore.super.updateAll(batch);
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    finds.incrementAndGet();
    return send(() -> real.find(key));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return send(() -> real.remove(key));
  }

  private <T> CompletableFuture<T> send(Supplier<CompletableFuture<T>> operation) {
    if (throwing) {
      throw new IllegalStateException("broken");
    }
    return down
        ? CompletableFuture.failedFuture(new IOException("down"))
        : turn.get().thenCompose(awake -> operation.get());
  }
}
