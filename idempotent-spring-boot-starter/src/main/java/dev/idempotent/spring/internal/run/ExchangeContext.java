package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.RequestLines;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.Principal;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** A call made while a WebFlux request is handled. */
final class ExchangeContext implements CallContext {

  private final ServerWebExchange exchange;
  private final ServerHttpRequest request;
  private final @Nullable String principal;
  private final @Nullable String sessionId;

  private ExchangeContext(
      ServerWebExchange exchange, @Nullable String principal, @Nullable String sessionId) {
    this.exchange = exchange;
    this.request = exchange.getRequest();
    this.principal = principal;
    this.sessionId = sessionId;
  }

  /** Returns the context of the subscriber's exchange, if it has one. */
  static Mono<CallContext> in(ContextView view) {
    return Mono.justOrEmpty(ServerWebExchangeContextFilter.getExchange(view))
        .flatMap(ExchangeContext::of);
  }

  private static Mono<CallContext> of(ServerWebExchange exchange) {
    Mono<String> principal =
        exchange.getPrincipal().filter(ReactiveContext::isSomebody).map(Principal::getName);
    // A session that this very request started is another one for its duplicate.
    Mono<String> session =
        exchange.getSession().map(WebSession::getId).filter(id -> wasSent(id, exchange));
    return Mono.zip(
        principal.singleOptional(),
        session.singleOptional(),
        (name, id) -> new ExchangeContext(exchange, name.orElse(null), id.orElse(null)));
  }

  private static boolean wasSent(String sessionId, ServerWebExchange exchange) {
    return exchange.getRequest().getHeaders().headerSet().stream()
        .flatMap(header -> header.getValue().stream())
        .anyMatch(value -> value.contains(sessionId));
  }

  @Override
  public @Nullable String principal() {
    return principal;
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeaders().getFirst(name);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return exchange.getAttribute(name);
  }

  @Override
  public @Nullable String sessionId() {
    return sessionId;
  }

  @Override
  public @Nullable String address() {
    InetSocketAddress remote = request.getRemoteAddress();
    return remote == null ? null : remote.getHostString();
  }

  @Override
  public String requestLine() {
    URI uri = request.getURI();
    return RequestLines.of(request.getMethod().name(), uri.getRawPath(), uri.getRawQuery());
  }

  @Override
  public Locale locale() {
    return Objects.requireNonNullElse(exchange.getLocaleContext().getLocale(), Locale.getDefault());
  }
}
