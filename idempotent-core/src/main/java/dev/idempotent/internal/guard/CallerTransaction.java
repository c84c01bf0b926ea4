package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transaction that began before the guarded call and ends after it. */
public interface CallerTransaction {

  /** For work that stands once its method has returned. */
  CallerTransaction NONE =
      new CallerTransaction() {
        @Override
        public boolean enlist(
            String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
          return false;
        }

        @Override
        public @Nullable Entry enlisted(String key) {
          return null;
        }
      };

  /**
   * Has {@code settle} called, and awaited, when the transaction ends.
   *
   * @return false if no transaction is running
   */
  boolean enlist(String key, Entry done, Function<Ending, CompletableFuture<?>> settle);

  /** Returns what this transaction has enlisted under the key: to itself, that work is done. */
  @Nullable Entry enlisted(String key);

  /** How a transaction ended. */
  enum Ending {
    /** The work stands. */
    COMMITTED,
    /** The work is undone. */
    ROLLED_BACK,
    /** The commit got no answer. */
    UNKNOWN
  }
}
