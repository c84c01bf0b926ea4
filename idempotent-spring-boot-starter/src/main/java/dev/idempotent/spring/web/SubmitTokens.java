package dev.idempotent.spring.web;

/** Issues tokens for {@link SubmitToken}. It is a bean named {@code submitTokens}. */
public interface SubmitTokens {

  /**
   * Returns a new token for the caller of the current request, good for one successful submit
   * within {@code idempotent.token.ttl}. Tokens issued before stay valid.
   *
   * @throws dev.idempotent.IdempotencyException if the store does not answer. A template gets a
   *     token even then, so that its page is whole.
   */
  String issue();
}
