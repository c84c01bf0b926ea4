package dev.idempotent.internal.guard;

import java.util.concurrent.RejectedExecutionException;

/** An operation was refused before it reached the store, so it has certainly had no effect. */
public final class NotSentException extends RejectedExecutionException {

  private static final long serialVersionUID = 1L;

  public NotSentException(String message) {
    super(message);
  }

  public NotSentException(String message, Throwable cause) {
    super(message, cause);
  }
}
