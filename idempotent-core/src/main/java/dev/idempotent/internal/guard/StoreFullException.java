package dev.idempotent.internal.guard;

/**
 * The store has answered that it has no room for a new key. It still serves the keys that it has.
 */
public final class StoreFullException extends NotSentException {
  private static final long serialVersionUID = 1L;

  public StoreFullException(Throwable refusal) {
    super("The store is full", refusal);
  }
}
