package dev.idempotent.spring.internal.submit;

import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A key that is claimed once and never renewed. Its owner token is the secret that all instances
 * sign with, and its age is the clock that they all read. If the store loses the spent tokens, it
 * loses this key too, and every token issued so far becomes invalid.
 *
 * @param millis how long it has lasted, by the store's clock
 * @param readAt when this was read, by {@link System#nanoTime}
 */
record TokenSecret(long secret, long millis, long readAt) {

  private static final Duration LIFE = Duration.ofDays(3650);

  TokenSecret(long secret, long millis) {
    this(secret, millis, System.nanoTime());
  }

  /** Returns what the store would presumably say now. */
  TokenSecret aged() {
    return new TokenSecret(
        secret, millis + Duration.ofNanos(System.nanoTime() - readAt).toMillis());
  }

  /** No key of an application's starts with '#' unless it is a hash. */
  static String key(String prefix) {
    return prefix + "#submit-tokens";
  }

  static CompletableFuture<Optional<TokenSecret>> find(IdempotencyStore store, String key) {
    return store.find(key).thenApply(found -> found.map(TokenSecret::of));
  }

  /** Starts one, unless another instance has just done so. */
  static CompletableFuture<TokenSecret> start(IdempotencyStore store, String key, long secret) {
    return store
        .claim(key, secret, LIFE)
        .thenApply(earlier -> earlier.map(TokenSecret::of).orElse(new TokenSecret(secret, 0)));
  }

  private static TokenSecret of(Entry entry) {
    if (entry.state() != State.RUNNING) {
      throw new IllegalStateException("The key of the submit tokens' secret holds something else");
    }
    return new TokenSecret(entry.owner(), entry.silence().toMillis());
  }

  @Override
  public String toString() {
    return "TokenSecret[" + millis + " ms]";
  }
}
