package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.RunningCall;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** One request with a key. Its claim ends when both the handler and the response are through. */
final class ReactiveExchange {

  private final ServerWebExchange original;
  private final CoveredRequests covered;
  private final ReactiveDigestedRequest request;
  private final ReactiveRecordedResponse response;
  private final ServerWebExchange decorated;
  private final Sinks.One<StoredResponse> replay = Sinks.one();
  private volatile @Nullable ReactiveHandlerRun run;

  ReactiveExchange(ServerWebExchange original, long limit, CoveredRequests covered) {
    this.covered = covered;
    this.original = original;
    // A filter further in may read the body before the handler is known.
    this.request = new ReactiveDigestedRequest(original, () -> handler() == null || isGuarded());
    this.response =
        new ReactiveRecordedResponse(
            original.getResponse(), limit, this::isGuarded, this::responseEnds);
    this.decorated = original.mutate().request(request).response(response).build();
  }

  private @Nullable Object handler() {
    return original.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE);
  }

  /** Returns the policy that a rule or its handler's class gives the request, once it is mapped. */
  static Optional<Policy> policyCovering(ServerWebExchange exchange, CoveredRequests covered) {
    return covered.policyOf(
        exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE),
        exchange.getRequest().getMethod().name(),
        exchange.getRequest().getPath().pathWithinApplication().value());
  }

  /** Returns whether the request has been mapped to a handler that guards it. */
  boolean isGuarded() {
    return KeyedCalls.isGuarded(handler()) || policyCovering(original, covered).isPresent();
  }

  /**
   * Returns the subscriber's context without this exchange. A claim keeps that context, and lost
   * work is noticed only when it is garbage collected, so the context must not refer to the work.
   */
  ContextView outside(ContextView view) {
    return Context.of(view)
        .delete(ReactiveExchange.class)
        .put(ServerWebExchangeContextFilter.EXCHANGE_CONTEXT_ATTRIBUTE, original);
  }

  ReactiveDigestedRequest request() {
    return request;
  }

  @Nullable ReactiveHandlerRun run() {
    return run;
  }

  ReactiveHandlerRun start(Policy policy, RunningCall call, ReactiveStatus status) {
    ReactiveHandlerRun started = new ReactiveHandlerRun(policy, call, response, status);
    response.handlerStarts();
    run = started;
    return started;
  }

  /** A replay has no value of the handler's type, so it goes round the rest of the chain. */
  Mono<Object> replay(StoredResponse stored) {
    replay.tryEmitValue(stored).orThrow();
    return Mono.never();
  }

  /** Serves the request; {@code errorPage} answers an exception that nothing else has handled. */
  Mono<Void> serve(
      WebFilterChain chain, BiFunction<ServerWebExchange, Throwable, Mono<Void>> errorPage) {
    Mono<Void> handled =
        Mono.defer(() -> chain.filter(decorated))
            .onErrorResume(this::storesErrorPage, failure -> errorPage.apply(decorated, failure))
            .onErrorResume(failure -> end(false).then(Mono.error(failure)))
            .then(Mono.defer(() -> end(true)))
            .doOnCancel(() -> Optional.ofNullable(run).ifPresent(ReactiveHandlerRun::abandon))
            .contextWrite(
                Context.of(
                    ReactiveExchange.class,
                    this,
                    ServerWebExchangeContextFilter.EXCHANGE_CONTEXT_ATTRIBUTE,
                    decorated));
    return Mono.firstWithSignal(replay.asMono(), handled.cast(StoredResponse.class))
        .flatMap(response::replay);
  }

  boolean outlivesItsClient() {
    ReactiveHandlerRun started = run;
    return started != null && started.outlivesItsClient();
  }

  /** Spring Security's exceptions are for its own filter, further out. */
  private boolean storesErrorPage(Throwable failure) {
    ReactiveHandlerRun started = run;
    return started != null
        && started.storesErrorPage()
        && !failure.getClass().getName().startsWith("org.springframework.security.");
  }

  /** A handler that writes the response itself may go on working after that. */
  private Mono<Void> responseEnds() {
    ReactiveHandlerRun started = run;
    return started != null && started.isFinished() ? started.end(true) : Mono.empty();
  }

  private Mono<Void> end(boolean whole) {
    ReactiveHandlerRun started = run;
    return started == null ? Mono.empty() : started.end(whole);
  }
}
