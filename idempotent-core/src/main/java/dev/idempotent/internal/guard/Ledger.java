package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A record of keys that outlasts the store. Its futures end within the store's time-out. */
public interface Ledger {
  /** What {@link #find} gives for a resumable operation that has begun and not finished. */
  Entry UNFINISHED = new Entry(State.RUNNING, 0, Duration.ZERO, new byte[0]);

  /** Returns what is recorded under the key. */
  CompletableFuture<Optional<Entry>> find(String key);

  /** Drops the key's record, and returns whether there was one. */
  CompletableFuture<Boolean> remove(String key);

  /**
   * Returns, after a bounded amount of work, keys of this kind that start with the prefix. A ledger
   * that has none of that kind returns {@link Listing#NONE}.
   *
   * @param cursor null to start, else the last page's {@link Listing#next}. It comes from a
   *     request, so a malformed one fails the future with an {@link IllegalArgumentException}.
   */
  CompletableFuture<Listing> list(Listing.Kind kind, String prefix, @Nullable String cursor);

  /** Records that the key's work was done, and returns whether that changed a record. */
  CompletableFuture<Boolean> markDone(String key);

  /** Drops the key's stored result but not its record, and returns whether there was a result. */
  CompletableFuture<Boolean> erase(String key);
}
