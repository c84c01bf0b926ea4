package dev.idempotent.spring.internal.http;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.SentRequest;
import dev.idempotent.spring.internal.run.Publishers;
import dev.idempotent.spring.internal.run.SentRequests;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Reads what was sent to a WebFlux handler that has no {@code Idempotency-Key}. It does nothing in
 * an application whose handlers' arguments say it all.
 */
final class SentRequestWebFilter implements WebFilter {

  private final UnreadBodies unread = new UnreadBodies();
  private final Supplier<List<Policy>> wanting;

  SentRequestWebFilter(ObjectProvider<Policies> policies) {
    this.wanting =
        SingletonSupplier.of(
            () ->
                policies
                    .getObject()
                    .all()
                    .filter(policy -> policy.sameness().sent() != null)
                    .toList());
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (wanting.get().isEmpty()) {
      return chain.filter(exchange);
    }
    ReactiveDigestedRequest request =
        new ReactiveDigestedRequest(
            exchange,
            () ->
                wanting.get().stream()
                    .anyMatch(
                        policy ->
                            hashesBody(requireNonNull(policy.sameness().sent()), exchange)
                                && serves(policy, exchange)));
    SentRequests.Reactive sent =
        (policy, wanted) ->
            serves(policy, exchange) ? fingerprint(request, policy, wanted) : Mono.empty();
    return chain
        .filter(exchange.mutate().request(request).build())
        .contextWrite(Context.of(SentRequests.Reactive.class, sent));
  }

  /** {@code @IdempotencyKey} on the same handler reads the body first, so it is hashed then. */
  private static boolean hashesBody(SentRequest wanted, ServerWebExchange exchange) {
    return wanted.body() == SentRequest.Body.BOUND || mayReadAhead(wanted, exchange.getRequest());
  }

  private static boolean mayReadAhead(SentRequest wanted, ServerHttpRequest request) {
    if (!wanted.handlerReads() || wanted.fields() == SentRequest.Fields.BOUND) {
      return false;
    }
    long length = request.getHeaders().getContentLength();
    return length > 0 && length <= BodyDigest.MAX_BUFFERED;
  }

  private static boolean serves(Policy policy, ServerWebExchange exchange) {
    return SentRequest.isFor(
        policy.method(), exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE));
  }

  private Mono<String> fingerprint(
      ReactiveDigestedRequest request, Policy policy, SentRequest wanted) {
    long length = request.getHeaders().getContentLength();
    boolean parsed = request.isForm() && wanted.fields() == SentRequest.Fields.BOUND;
    // A form is not read ahead, since the exchange would then have nothing left to parse.
    boolean readsAhead = !request.isForm() && mayReadAhead(wanted, request);
    if (parsed || readsAhead || wanted.body() == SentRequest.Body.BOUND) {
      return request.fingerprint("").publishOn(Publishers.SCHEDULER).map(read -> read.hash(wanted));
    }
    if (!SentRequest.hasBody(length, request.getHeaders()::getFirst)
        || wanted.body() == SentRequest.Body.SHOWN
        || (request.isForm() && wanted.fields() == SentRequest.Fields.SHOWN)) {
      return Mono.just(SentRequest.NOTHING);
    }
    // Somebody's argument resolver may have read it, so the arguments count as they are.
    return wanted.fields() == SentRequest.Fields.BOUND
        ? Mono.empty()
        : Mono.just(unread.report(policy));
  }
}
