package dev.idempotent;

import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocks of code once for each key. Immutable, so it can be kept in a field. The settings mean
 * what they do on {@link Idempotent}, and {@code idempotent.operations} overrides them likewise.
 *
 * <p>All its methods that run a block wait for the store, and follow the caller's transaction. It
 * shares its keys with an annotated method of the same name.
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
   * Returns a copy that also records its keys in the database. Its blocks run in the caller's
   * transaction, or else in a new one of the primary transaction manager. Any exception from a
   * block rolls that transaction back.
   *
   * <p>In a read-only transaction, or one of another manager, a call throws before its block runs.
   * A block keeps its transaction when a setting switches the guard or {@code durable} off. {@code
   * Idempotency.forget} and the endpoint delete rows only once this instance has made the durable
   * operation, so make it in a constructor.
   *
   * @throws IllegalStateException if there is no such manager on a {@code DataSource}, or no table
   */
  default IdempotentOperation durable() {
    throw unsupported("durable");
  }

  /** Returns a copy whose {@link #replay} gives the result to any caller, not only the first. */
  default IdempotentOperation shared() {
    throw unsupported("shared");
  }

  /**
   * Returns a copy whose {@link #replay} refuses a duplicate that has other values, as {@code
   * key_reused}. They are compared by content, as a guarded method's arguments are.
   *
   * <p>Without it, nothing is compared. A block and a {@code REPLAY} method with the same name and
   * key replay each other's results if they agree on the type and on {@code shared}, and this gets
   * the method's arguments in their order. The method answers {@code key_reused} if the block
   * compared nothing, or if it has a {@code compare} expression of its own.
   */
  default IdempotentOperation compare(@Nullable Object... request) {
    throw unsupported("compare");
  }

  /**
   * Runs the block and returns its result.
   *
   * @throws DuplicateRequestException if the key is taken
   * @throws E unchanged from the block
   */
  <T extends @Nullable Object, E extends Exception> T call(String key, Block<T, E> block) throws E;

  /**
   * Runs the block and keeps its result, or returns the result that was kept for this caller.
   *
   * @throws DuplicateRequestException if the first call is running, its outcome is unknown, its
   *     result was not kept, or it was another caller's
   * @throws IllegalArgumentException if a result of this type could not be read back
   * @throws E unchanged from the block
   */
  default <T extends @Nullable Object, E extends Exception> T replay(
      String key, Class<T> type, Block<T, E> block) throws E {
    return replay(key, (Type) type, block);
  }

  /** The same for a generic type, which must be the one that {@code T} stands for. */
  default <T extends @Nullable Object, E extends Exception> T replay(
      String key, Type type, Block<T, E> block) throws E {
    throw unsupported("replay");
  }

  /**
   * Runs the action unless it is already done.
   *
   * @return true if it was done now, false if it had been before
   * @throws DuplicateRequestException if the first call is running or its outcome is unknown
   * @throws E unchanged from the action
   */
  <E extends Exception> boolean runOnce(String key, Action<E> action) throws E;

  /**
   * Gives each item a key, and runs the action once, on the items that are new, in their order. It
   * does not run if there are none. When this returns, every item is done. When it throws, call it
   * again with the same items. An exception from the action counts for all the items that it got.
   *
   * <ul>
   *   <li>If the store does not answer for an item, the new items are done and then the call throws
   *       {@code store_unavailable}. In a caller's transaction the call throws at once and holds no
   *       key, since the exception would undo the work.
   *   <li>With {@code waitFor}, the call first waits for running items. It holds only keys that
   *       sort before the one that it waits for, so overlapping batches take turns.
   *   <li>Durable rows are written in one order. An item whose row exists is left out. If another
   *       transaction holds a row past {@code store-timeout}, nothing runs and the call throws
   *       {@code request_in_progress}.
   *   <li>If the process dies, all its keys stay for the ttl or the lease.
   *   <li>An exception does not say which item was done before, so the action's own {@code
   *       DuplicateRequestException} is a plain failure.
   * </ul>
   *
   * @param items at most 10,000; of those with one key, the first stands for all
   * @return the items that the action got
   * @throws DuplicateRequestException if some item's first call is running or its outcome is
   *     unknown. The new items are done first, unless the caller is in a transaction.
   * @throws IllegalArgumentException if there are too many items, or the operation has {@code
   *     duplicateOn}
   * @throws E unchanged from the action
   */
  default <T, E extends Exception> List<T> runEach(
      Collection<? extends T> items, Function<? super T, String> key, BatchAction<T, E> action)
      throws E {
    throw unsupported("runEach");
  }

  /**
   * Drops one of this operation's keys, whoever holds it.
   *
   * @throws IdempotencyException if the key is blank or the store does not answer
   */
  void forget(String key);

  private UnsupportedOperationException unsupported(String method) {
    return new UnsupportedOperationException(
        getClass().getName() + " does not implement " + method);
  }

  /** Work on several items. */
  @FunctionalInterface
  interface BatchAction<T, E extends Exception> {
    /** Does the work for all these items. The list cannot be changed. */
    void run(List<T> items) throws E;
  }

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
