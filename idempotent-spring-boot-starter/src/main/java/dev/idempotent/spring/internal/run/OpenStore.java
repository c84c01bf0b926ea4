package dev.idempotent.spring.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Stands in when the guard is disabled: every key is free. */
final class OpenStore implements IdempotencyStore {

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    return find(key);
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return completedFuture(true);
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return completedFuture(Optional.empty());
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return completedFuture(false);
  }
}
