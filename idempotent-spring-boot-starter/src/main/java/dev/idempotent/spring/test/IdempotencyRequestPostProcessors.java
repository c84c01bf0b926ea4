package dev.idempotent.spring.test;

import dev.idempotent.spring.internal.submit.TestToken;
import java.util.function.Supplier;
import org.springframework.test.web.servlet.request.RequestPostProcessor;

/**
 * Gives MockMvc requests a submit token. It is a real one, issued to whoever the caller is when the
 * request reaches its handler, so the order among {@code user(…)} and {@code csrf()} does not
 * matter. A token that the request has in its header or field goes first.
 */
public final class IdempotencyRequestPostProcessors {

  private IdempotencyRequestPostProcessors() {}

  /** Gives each request a new token, as if its form had just been loaded. */
  public static RequestPostProcessor submitToken() {
    return adding(TestToken::new);
  }

  /** Gives one token to all requests that get the returned object, as a double-click does. */
  public static RequestPostProcessor sameSubmitToken() {
    TestToken token = new TestToken();
    return adding(() -> token);
  }

  private static RequestPostProcessor adding(Supplier<TestToken> token) {
    return request -> {
      request.setAttribute(TestToken.ATTRIBUTE, token.get());
      return request;
    };
  }
}
