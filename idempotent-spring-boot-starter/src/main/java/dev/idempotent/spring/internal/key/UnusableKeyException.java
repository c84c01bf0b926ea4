package dev.idempotent.spring.internal.key;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Wording;

/** No key can be made for this call. The front catches this and throws {@link #worded}. */
public final class UnusableKeyException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  UnusableKeyException(ErrorCode code, String detail) {
    super(detail, null, false, false);
    this.code = code;
  }

  static UnusableKeyException missing(String detail) {
    return new UnusableKeyException(ErrorCode.KEY_MISSING, detail);
  }

  static UnusableKeyException noFingerprint(String cause) {
    return new UnusableKeyException(
        ErrorCode.KEY_INVALID,
        "no fingerprint, since "
            + cause
            + "; give a key or compare, or mark the field @NotInFingerprint");
  }

  /** Returns the exception for the caller. */
  public IdempotencyException worded(Wording wording) {
    return wording.errorAbout(code, String.valueOf(getMessage()));
  }
}
