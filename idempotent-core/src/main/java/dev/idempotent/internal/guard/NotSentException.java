package dev.idempotent.internal.guard;

import java.util.concurrent.RejectedExecutionException;

/** An operation was refused before it reached the store, so it has certainly had no effect. */
public sealed class NotSentException extends RejectedExecutionException permits StoreFullException {

  private static final long serialVersionUID = 1L;

  public NotSentException(String message) {
    super(message);
  }

  public NotSentException(String message, Throwable cause) {
    super(message, cause);
  }
}
