package dev.idempotent.internal.guard;

import dev.idempotent.IdempotencyException;
import org.jspecify.annotations.Nullable;

/** The text of errors, for one caller. */
@FunctionalInterface
public interface Wording {

  /** Returns what the caller is told. */
  String text(ErrorCode code);

  /** Returns the exception to throw. */
  default IdempotencyException error(ErrorCode code, @Nullable Throwable cause) {
    return code.exception(text(code), cause);
  }

  /** Returns the exception to throw, with a detail that names what is wrong. */
  default IdempotencyException errorAbout(ErrorCode code, String detail) {
    return code.exception(text(code) + " (" + detail + ")", null);
  }
}
