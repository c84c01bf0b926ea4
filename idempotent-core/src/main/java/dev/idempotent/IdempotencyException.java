package dev.idempotent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A call was turned away. */
public abstract class IdempotencyException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final String code;
  private final int status;
  private final @Nullable Duration retryAfter;

  /** For the library's own subclasses. */
  protected IdempotencyException(
      String code,
      int status,
      @Nullable Duration retryAfter,
      String message,
      @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /** Returns the stable name of the reason, such as {@code duplicate_request}. */
  public String getCode() {
    return code;
  }

  /** Returns the HTTP status that stands for the reason. */
  public int getStatus() {
    return status;
  }

  /** Returns when to try again, or null if trying again would not help. */
  public @Nullable Duration getRetryAfter() {
    return retryAfter;
  }
}
