package dev.idempotent.spring.web;

import dev.idempotent.IdempotentCall;
import dev.idempotent.internal.thread.OnThread;
import java.io.IOException;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.util.Assert;

/**
 * Puts the key of the running {@link IdempotentCall#remoteStep remote step} on each request that
 * its thread makes. Add it to the {@code RestClient} or {@code RestTemplate} of a service that
 * honours such keys; an HTTP interface gets it from its client.
 *
 * <p>Outside a remote step, and where a request has the header already, it does nothing.
 */
public final class IdempotencyKeyInterceptor implements ClientHttpRequestInterceptor {
  private final String header;

  /** Sends the key as {@code Idempotency-Key}. */
  public IdempotencyKeyInterceptor() {
    this("Idempotency-Key");
  }

  /** Sends the key in a header of the service's own, such as {@code PayPal-Request-Id}. */
  public IdempotencyKeyInterceptor(String header) {
    Assert.hasText(header, "The header's name must not be blank");
    this.header = header;
  }

  @Override
  public ClientHttpResponse intercept(
      HttpRequest request, byte[] body, ClientHttpRequestExecution execution) throws IOException {
    String key = OnThread.REMOTE_KEY.get();
    if (key != null && request.getHeaders().getFirst(header) == null) {
      request.getHeaders().set(header, key);
    }
    return execution.execute(request, body);
  }
}
