package dev.idempotent.spring.internal.http;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Publishers;
import dev.idempotent.spring.internal.run.RunningCall;
import java.util.List;
import org.reactivestreams.Publisher;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Claims the key when the handler is subscribed to, and leaves the call to its {@link
 * ReactiveExchange}.
 */
record WebFluxStack(KeyedCalls keyed, CoveredRequests covered, Driver driver)
    implements HeaderBeans.WebStack {

  @Override
  public Object invoke(GuardedInvocation invocation) {
    return Publishers.perSubscriber(invocation.policy(), view -> subscribe(invocation, view));
  }

  private Publisher<Object> subscribe(GuardedInvocation invocation, ContextView view) {
    Policy policy = invocation.policy();
    if (!policy.coverage().isEveryCall() && !covers(policy, view)) {
      return Publishers.work(invocation, null);
    }
    ReactiveExchange exchange = view.getOrDefault(ReactiveExchange.class, null);
    if (exchange == null) {
      return origin(view)
          .flatMapMany(
              origin ->
                  keyed.key(policy, headerLines(view), origin) == null
                      ? Publishers.work(invocation, null)
                      : Mono.error(
                          KeyedCalls.notServing(
                              policy,
                              "the request did not pass the bean idempotencyKeyWebFilter; let any filter that adds the header come before it")));
    }
    if (!exchange.isGuarded()) {
      return Mono.error(
          KeyedCalls.notServing(policy, "another handler called it; annotate that one"));
    }
    ReactiveHandlerRun run = exchange.run();
    if (run != null) {
      return run.follow(invocation, view);
    }
    ContextView outside = exchange.outside(view);
    ReactiveStatus status = new ReactiveStatus();
    return origin(outside)
        .flatMap(
            origin -> {
              String key = requireNonNull(keyed.key(policy, headerLines(view), origin));
              return exchange
                  .request()
                  .fingerprint(requireNonNull(origin.requestLine()))
                  .publishOn(Publishers.SCHEDULER)
                  .map(request -> keyed.call(invocation, origin, key, request, () -> "", status));
            })
        .flatMap(call -> Publishers.inSubscribersTransaction(call, policy))
        .flatMapMany(
            call ->
                Publishers.act(
                    driver.admit(call),
                    Publishers.SCHEDULER,
                    claim ->
                        exchange
                            .start(
                                policy, new RunningCall(claim, Publishers.replyTo(outside)), status)
                            .follow(invocation, view),
                    stored -> exchange.replay((StoredResponse) stored)));
  }

  private boolean covers(Policy policy, ContextView view) {
    return ServerWebExchangeContextFilter.getExchange(view)
        .flatMap(exchange -> ReactiveExchange.policyCovering(exchange, covered))
        .filter(policy::equals)
        .isPresent();
  }

  private static Mono<Origin> origin(ContextView view) {
    return Publishers.originOf(view, Origin.THREAD).publishOn(Publishers.SCHEDULER);
  }

  private List<String> headerLines(ContextView view) {
    // HttpHeaders.get and getOrEmpty have other signatures in Spring 6.
    return ServerWebExchangeContextFilter.getExchange(view).stream()
        .flatMap(exchange -> exchange.getRequest().getHeaders().headerSet().stream())
        .filter(header -> header.getKey().equalsIgnoreCase(keyed.headerName()))
        .flatMap(header -> header.getValue().stream())
        .toList();
  }
}
