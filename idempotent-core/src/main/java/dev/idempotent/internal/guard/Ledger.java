package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A record of keys that outlasts the store. Its futures end within the store's time-out. */
public interface Ledger {

  /** Returns what is recorded under the key. */
  CompletableFuture<Optional<Entry>> find(String key);

  /** Drops the key's record, and returns whether there was one. */
  CompletableFuture<Boolean> remove(String key);
}
