package dev.idempotent.internal.guard;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One call, as the guard needs to know it.
 *
 * @param operation its settings
 * @param key its whole key in the store, from {@link Keys}
 * @param failed tells a result that releases the key
 * @param replay how its result is stored and given to a duplicate, or null if it is not
 * @param transaction the transaction whose fate its work shares
 * @param wording the text of its errors
 */
public record Call(
    Operation operation,
    String key,
    Predicate<@Nullable Object> failed,
    @Nullable Replay replay,
    CallerTransaction transaction,
    Wording wording) {

  /** Creates a call that any return completes, with no replay and no transaction. */
  public Call(Operation operation, String key, Wording wording) {
    this(operation, key, result -> false, null, CallerTransaction.NONE, wording);
  }

  /** Returns this call, following another transaction. */
  public Call in(CallerTransaction other) {
    return new Call(operation, key, failed, replay, other, wording);
  }
}
