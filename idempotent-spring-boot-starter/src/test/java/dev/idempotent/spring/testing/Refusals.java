package dev.idempotent.spring.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.IdempotencyException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions about calls that are turned away. */
public final class Refusals {

  private Refusals() {}

  /** Asserts that the call throws one of our errors with this code, and returns it. */
  public static IdempotencyException assertRefused(String code, ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown).isInstanceOf(IdempotencyException.class);
    IdempotencyException error = (IdempotencyException) thrown;
    assertThat(error.getCode()).isEqualTo(code);
    return error;
  }
}
