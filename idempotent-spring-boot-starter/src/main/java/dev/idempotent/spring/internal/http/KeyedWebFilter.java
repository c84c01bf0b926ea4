package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.handler.ExceptionHandlingWebHandler;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Puts a {@link ReactiveExchange} around each request that has the header. It decides nothing. With
 * no order it is the last filter, so that a replay passes through all others as the first response
 * did.
 */
final class KeyedWebFilter implements WebFilter {

  private final IdempotentProperties.Http settings;
  private final CoveredRequests covered;
  private final ObjectProvider<WebExceptionHandler> errorPages;

  KeyedWebFilter(
      IdempotentProperties.Http settings,
      CoveredRequests covered,
      ObjectProvider<WebExceptionHandler> errorPages) {
    this.settings = settings;
    this.covered = covered;
    this.errorPages = errorPages;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (exchange.getRequest().getHeaders().getFirst(settings.header()) == null) {
      return chain.filter(exchange);
    }
    // A subscription of its own, since a client that hangs up will come back for the response.
    return Mono.create(
        client -> {
          ReactiveExchange keyed =
              new ReactiveExchange(exchange, settings.maxStoredResponse().toBytes(), covered);
          AtomicBoolean gone = new AtomicBoolean();
          Disposable serving =
              keyed
                  .serve(chain, this::errorPage)
                  .contextWrite(client.contextView())
                  .onErrorComplete(
                      failure ->
                          gone.get()
                              && DisconnectedClientHelper.isClientDisconnectedException(failure))
                  .subscribe(null, client::error, client::success);
          client.onCancel(
              () -> {
                gone.set(true);
                if (!keyed.outlivesItsClient()) {
                  serving.dispose();
                }
              });
        });
  }

  private Mono<Void> errorPage(ServerWebExchange exchange, Throwable failure) {
    return new ExceptionHandlingWebHandler(
            failed -> Mono.error(failure), errorPages.orderedStream().toList())
        .handle(exchange);
  }
}
