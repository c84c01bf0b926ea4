package dev.idempotent.store;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps keys for all instances of an application. {@code IdempotencyStoreContract}, in this
 * module's test jar, checks an implementation.
 *
 * <p>Each operation is atomic, compares keys exactly, judges expiry by the store's own clock, and
 * may be sent twice with the same effect. No method blocks, since event loops and the renewal timer
 * call them. Callers bring their own time-out and retries, but every future must end some time. A
 * failed future means that the operation may or may not have happened.
 */
public interface IdempotencyStore {

  /**
   * Takes a free key as {@link State#RUNNING}, to expire after {@code hold}. A key that is taken is
   * left exactly as it is.
   *
   * @return empty if {@code owner} now holds the key, else what holds it
   */
  CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold);

  /**
   * Like {@link #claim} for each of these distinct keys, with the answers in their order. Each key
   * is taken atomically, but not all together. Override it where a batch is cheaper.
   */
  default List<CompletableFuture<Optional<Entry>>> claimAll(
      List<String> keys, long owner, Duration hold) {
    return keys.stream().map(key -> claim(key, owner, hold)).toList();
  }

  /**
   * Applies the change if its owner holds the key as {@link State#RUNNING}.
   *
   * @return true if it was applied, or if its owner has already left the key in that state
   */
  CompletableFuture<Boolean> update(Change change);

  /** Like {@link #update} for each change. Override it where a batch is cheaper. */
  default List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
    return changes.stream().map(this::update).toList();
  }

  /** Returns what holds the key. */
  CompletableFuture<Optional<Entry>> find(String key);

  /**
   * Drops the key, whoever holds it.
   *
   * @return whether it was held
   */
  CompletableFuture<Boolean> remove(String key);

  /**
   * Looks at a bounded number of keys, about a thousand, and returns those that start with the
   * prefix and are not {@link State#DONE}. A walk finds each key that is so from its start to its
   * end, perhaps more than once. Only the actuator endpoint needs it.
   *
   * @param cursor null to start, else the last page's {@link KeyPage#next}, which may be another
   *     instance's. A malformed one fails with {@link IllegalArgumentException}.
   */
  default CompletableFuture<KeyPage> findNotDone(String prefix, @Nullable String cursor) {
    return notImplemented("findNotDone");
  }

  /**
   * Applies a {@link Change#complete} if its owner has the key in the state {@code from}. It never
   * shortens the key's life, so a ttl of zero leaves the expiry alone. Only the actuator endpoint
   * needs it.
   *
   * @return true if it was applied, or if the key is done already under that owner
   */
  default CompletableFuture<Boolean> overwrite(State from, Change completion) {
    return notImplemented("overwrite");
  }

  private <T> CompletableFuture<T> notImplemented(String method) {
    return CompletableFuture.failedFuture(
        new UnsupportedOperationException(
            "The store "
                + getClass().getName()
                + " cannot do this. Implement IdempotencyStore."
                + method
                + " in it"));
  }
}
