package dev.idempotent.spring.sameness;

import dev.idempotent.spring.testing.TestApp;
import org.junit.jupiter.api.Tag;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.web.reactive.result.method.annotation.AuthenticationPrincipalArgumentResolver;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

@Tag("slow")
class SameCallerOnWebFluxTest extends SameCallerCases {

  @Override
  TestApp application() {
    return onWebFlux(Handlers.class, WrittenKeys.class, TokenFilter.class);
  }

  @Order(0)
  static class TokenFilter implements WebFilter, WebFluxConfigurer {
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      HttpHeaders headers = exchange.getRequest().getHeaders();
      Mono<Void> rest =
          exchange
              .getSession()
              .filter(session -> headers.getFirst("Start-Session") != null)
              .doOnNext(WebSession::start)
              .then(chain.filter(exchange));
      String who = headers.getFirst("Sign-In");
      return who == null
          ? rest
          : rest.contextWrite(ReactiveSecurityContextHolder.withAuthentication(signIn(who)));
    }

    @Override
    public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
      resolvers.addCustomResolver(
          new AuthenticationPrincipalArgumentResolver(ReactiveAdapterRegistry.getSharedInstance()));
    }
  }
}
