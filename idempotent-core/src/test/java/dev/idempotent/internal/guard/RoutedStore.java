package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** A store whose commands a test can hold up or fail one by one, by their name and key. */
final class RoutedStore implements IdempotencyStore {

  static final CompletableFuture<?> OPEN = completedFuture(null);

  /** A command reaches the store when its future completes, and never if that fails. */
  BiFunction<String, String, CompletableFuture<?>> route = (command, key) -> OPEN;

  private final IdempotencyStore store;

  RoutedStore(IdempotencyStore store) {
    this.store = store;
  }

  static CompletableFuture<?> failingAfter(ManualTime time, Duration span, Throwable failure) {
    CompletableFuture<?> way = new CompletableFuture<>();
    time.schedule(() -> way.completeExceptionally(failure), span);
    return way;
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    return route.apply("claim", key).thenCompose(there -> store.claim(key, owner, hold));
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return route.apply("update", change.key()).thenCompose(there -> store.update(change));
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return route.apply("find", key).thenCompose(there -> store.find(key));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return route.apply("remove", key).thenCompose(there -> store.remove(key));
  }
}
