package dev.idempotent.spring;

import dev.idempotent.IdempotencyException;

/**
 * For an application that answers in an envelope such as {@code Result<T>}, with HTTP 200 for
 * failures too. One bean of this type says which envelopes are failures, and puts this library's
 * refusals into one.
 */
public interface ResultEnvelope extends ResultClassifier {

  /**
   * Returns what a client gets in place of {@code application/problem+json}. It is sent as JSON
   * with status 200, unless it is a {@code ResponseEntity}, and passes no {@code
   * ResponseBodyAdvice}. An {@code @ExceptionHandler} that names the refusal's type still wins.
   */
  Object wrap(IdempotencyException refusal);
}
