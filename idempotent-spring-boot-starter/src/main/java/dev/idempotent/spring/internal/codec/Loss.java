package dev.idempotent.spring.internal.codec;

import java.io.IOException;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Says which field of a result does not come back, and why. It never quotes a value. */
final class Loss extends IOException {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private @Nullable String field;

  Loss(String reason) {
    this.reason = reason;
  }

  Loss(String reason, @Nullable Throwable cause) {
    super(cause);
    this.reason = reason;
  }

  /** Names the field, unless one further in has been named. */
  Loss in(Field inner) {
    if (field == null) {
      field = inner.getDeclaringClass().getSimpleName() + "." + inner.getName();
    }
    return this;
  }

  @Override
  public String getMessage() {
    return (field == null ? "the result" : "the field " + field) + " " + reason;
  }

  /** Some types cause one on every call, and the trace would say nothing. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
