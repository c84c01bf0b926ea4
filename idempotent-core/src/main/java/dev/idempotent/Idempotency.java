package dev.idempotent;

import java.time.Duration;

/** The guard without annotations. All its methods block, and all follow a running transaction. */
public interface Idempotency {

  /**
   * Returns the operation of this name, whose keys are those of {@code @Idempotent(name = ...)}.
   */
  IdempotentOperation operation(String name);

  /**
   * Marks the key for {@code ttl}.
   *
   * @return true if this call marked it, false if it was taken
   * @throws IdempotencyException if the key is blank or the store does not answer
   */
  boolean checkAndMark(String key, Duration ttl);

  /**
   * Drops a key, whoever holds it: one given to {@link #checkAndMark}, or an operation's, written
   * as {@code name:key}.
   *
   * @throws IdempotencyException if the key is blank or the store does not answer
   */
  void forget(String key);
}
