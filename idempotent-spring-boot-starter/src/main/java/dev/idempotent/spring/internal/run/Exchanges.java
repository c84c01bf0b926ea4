package dev.idempotent.spring.internal.run;

import java.net.InetSocketAddress;
import java.security.Principal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Reads the WebFlux exchange in a subscriber's context, if there is one. */
final class Exchanges {
  private Exchanges() {}

  static Mono<Origin> origin(ContextView view) {
    return Mono.justOrEmpty(ServerWebExchangeContextFilter.getExchange(view))
        .flatMap(Exchanges::origin);
  }

  private static Mono<Origin> origin(ServerWebExchange exchange) {
    ServerHttpRequest request = exchange.getRequest();
    Mono<Principal> principal = exchange.getPrincipal().filter(Principals::isSomebody);
    // A session that this very request started is another one for its duplicate.
    Mono<Origin.Session> session =
        exchange
            .getSession()
            .filter(known -> wasSent(known.getId(), request))
            .map(known -> new Origin.Session(known.getId(), known.getCreationTime()));
    return Mono.zip(
        principal.singleOptional(),
        session.singleOptional(),
        (name, id) ->
            new Origin(
                () -> name.orElse(null),
                () -> request.getHeaders().headerSet().stream().map(Map.Entry::getKey).toList(),
                header -> request.getHeaders().getFirst(header),
                exchange::getAttribute,
                () -> id.orElse(null),
                () ->
                    Optional.ofNullable(request.getRemoteAddress())
                        .map(InetSocketAddress::getHostString)
                        .orElse(null),
                () ->
                    RequestLines.of(
                        request.getMethod().name(),
                        request.getURI().getRawPath(),
                        request.getURI().getRawQuery()),
                () ->
                    Objects.requireNonNullElse(
                        exchange.getLocaleContext().getLocale(), Locale.getDefault())));
  }

  private static boolean wasSent(String sessionId, ServerHttpRequest request) {
    return request.getHeaders().headerSet().stream()
        .flatMap(header -> header.getValue().stream())
        .anyMatch(value -> value.contains(sessionId));
  }

  static Optional<Reply> reply(ContextView view) {
    return ServerWebExchangeContextFilter.getExchange(view)
        .map(ServerWebExchange::getResponse)
        .map(
            response ->
                new HttpReply(
                    () ->
                        Optional.ofNullable(response.getStatusCode())
                            .map(HttpStatusCode::value)
                            .orElse(200),
                    response::isCommitted,
                    DisconnectedClientHelper::isClientDisconnectedException));
  }
}
