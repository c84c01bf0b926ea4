package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** For a store that needs a second command to tell more about a key that it has found taken. */
public final class FollowUp {

  private FollowUp() {}

  /**
   * Gives the second command's answer, or what is {@code known} if that fails or would come too
   * late for the guard. A duplicate must not pass for an outage, in which it might be let through.
   *
   * @param since when the first command was sent, by {@link System#nanoTime}
   */
  public static CompletableFuture<Optional<Entry>> orElse(
      CompletableFuture<Optional<Entry>> second, Entry known, long since, Duration timeout) {
    long left = timeout.toNanos() - (System.nanoTime() - since);
    return second
        .exceptionally(failure -> Optional.of(known))
        .completeOnTimeout(Optional.of(known), left / 2, TimeUnit.NANOSECONDS);
  }
}
