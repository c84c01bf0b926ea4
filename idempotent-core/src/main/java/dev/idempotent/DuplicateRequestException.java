package dev.idempotent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The call is a duplicate of one that is done or running: HTTP 409. */
public class DuplicateRequestException extends IdempotencyException {

  private static final long serialVersionUID = 1L;

  /**
   * Says that the application itself found the work already done. Thrown from a guarded method, it
   * completes the key instead of releasing it.
   */
  public DuplicateRequestException(String message) {
    this("duplicate_request", null, message, null);
  }

  /** For the library's own subclasses. */
  protected DuplicateRequestException(
      String code, @Nullable Duration retryAfter, String message, @Nullable Throwable cause) {
    super(code, 409, retryAfter, message, cause);
  }
}
