package dev.idempotent.spring.internal.key;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Wording;

/** No key can be made for this call. Whoever knows the caller's language words the error. */
public final class UnusableKeyException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final String detail;

  UnusableKeyException(ErrorCode code, String detail) {
    super(detail, null, false, false);
    this.code = code;
    this.detail = detail;
  }

  static UnusableKeyException missing(String detail) {
    return new UnusableKeyException(ErrorCode.KEY_MISSING, detail);
  }

  /** Returns the exception for the caller. */
  public IdempotencyException worded(Wording wording) {
    return wording.errorAbout(code, detail);
  }
}
