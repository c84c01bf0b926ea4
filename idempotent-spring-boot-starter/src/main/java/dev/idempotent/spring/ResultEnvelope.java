package dev.idempotent.spring;

import dev.idempotent.IdempotencyException;

/**
 * For an application that answers in an envelope such as {@code Result<T>}, with HTTP 200 for
 * failures too. One bean of this type says which envelopes are failures, and puts this library's
 * refusals into one.
 *
 * <ul>
 *   <li>If you have two kinds of envelope, {@code isFailure} must test for both.
 *   <li>An exception that your catch-all handler turns into a 200 still releases the key.
 *   <li>A {@code ResponseBodyAdvice} does not see refusals, so it cannot wrap one as a success, but
 *       neither can it sign or encrypt one. {@code @IdempotencyKey} replays the bytes that it made.
 *   <li>A browser that asks for HTML still gets the error page, and the OpenAPI document still
 *       lists the usual statuses.
 * </ul>
 *
 * <p>Without such a bean or a {@code ResultClassifier}, one warning names a guarded method that has
 * no {@code releaseIf} and seems to return an envelope: a type with factories such as {@code ok}
 * and {@code fail}, or members such as {@code code}, {@code msg} and {@code data}. It comes at
 * start-up, or with the first such result where the method declares {@code Object} or {@code Map}.
 */
public interface ResultEnvelope extends ResultClassifier {

  /**
   * Returns what a client gets in place of {@code application/problem+json}. It is sent as JSON
   * with status 200, unless it is a {@code ResponseEntity}, and passes no {@code
   * ResponseBodyAdvice}. An {@code @ExceptionHandler} that names the refusal's type still wins.
   */
  Object wrap(IdempotencyException refusal);
}
