package dev.idempotent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocks of code once for each key. Immutable, so it can be kept in a field. The settings mean
 * what they do on {@link Idempotent}, and {@code idempotent.operations} overrides them likewise.
 */
public interface IdempotentOperation {

  /** Returns a copy that refuses duplicates for this long. */
  IdempotentOperation ttl(Duration ttl);

  /** Returns a copy that lets a retry in this long after the holder died. */
  IdempotentOperation lease(Duration lease);

  /** Returns a copy whose duplicates wait this long for the running call. */
  IdempotentOperation waitFor(Duration waitFor);

  /** Returns a copy that keeps the key after this exception too. */
  IdempotentOperation keepOn(Class<? extends Throwable> type);

  /** Returns a copy that takes this exception too as "already done". */
  IdempotentOperation duplicateOn(Class<? extends Throwable> type);

  /**
   * Runs the block and returns its result.
   *
   * @throws DuplicateRequestException if the key is taken
   * @throws E unchanged from the block
   */
  <T extends @Nullable Object, E extends Exception> T call(String key, Block<T, E> block) throws E;

  /**
   * Runs the action unless it is already done.
   *
   * @return true if it was done now, false if it had been before
   * @throws DuplicateRequestException if the first call is running or its outcome is unknown
   * @throws E unchanged from the action
   */
  <E extends Exception> boolean runOnce(String key, Action<E> action) throws E;

  /**
   * Drops one of this operation's keys, whoever holds it.
   *
   * @throws IdempotencyException if the key is blank or the store does not answer
   */
  void forget(String key);

  /** Work with a result. */
  @FunctionalInterface
  interface Block<T extends @Nullable Object, E extends Exception> {
    /** Does the work. */
    T run() throws E;
  }

  /** Work without a result. */
  @FunctionalInterface
  interface Action<E extends Exception> {
    /** Does the work. */
    void run() throws E;
  }
}
