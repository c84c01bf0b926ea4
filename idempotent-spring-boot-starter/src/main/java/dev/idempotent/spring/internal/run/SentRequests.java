package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.SentRequest;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Reads what a client has sent, where a handler's arguments do not show it. Implemented in the http
 * package.
 */
public interface SentRequests {

  /**
   * Returns the fingerprint of this thread's servlet request, or null if it has none. An argument
   * that is the request may be replaced by one whose body can still be read.
   */
  @Nullable String fingerprint(Policy policy, SentRequest wanted, @Nullable Object[] arguments);

  /** On WebFlux, each request has one of these in its subscriber's context. */
  interface Reactive {

    /** Ends empty if the request cannot be read. */
    Mono<String> fingerprint(Policy policy, SentRequest wanted);
  }
}
