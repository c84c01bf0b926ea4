package dev.idempotent.internal.guard;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transaction that began before the guarded call and ends after it. */
public interface CallerTransaction {

  /** For work that stands once its method has returned. */
  CallerTransaction NONE = (key, receipt, settle) -> false;

  /**
   * Has {@code settle} called, and awaited, when the transaction ends: with {@link Fact#COMMITTED},
   * {@link Fact#CALLER_ROLLED_BACK} or {@link Fact#IN_DOUBT}.
   *
   * @return false if no transaction is running
   */
  boolean enlist(String key, byte[] receipt, Function<Fact, CompletableFuture<?>> settle);

  /** Returns whether the key waits for this even after the method's own transaction committed. */
  default boolean outlastsCommit() {
    return false;
  }

  /** Returns the receipt that this transaction has enlisted: to itself, that work is done. */
  default byte @Nullable [] enlisted(String key) {
    return null;
  }
}
