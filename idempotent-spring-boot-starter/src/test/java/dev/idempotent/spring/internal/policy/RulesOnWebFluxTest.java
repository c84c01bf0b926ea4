package dev.idempotent.spring.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.TestApp;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.PathMatchConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

@Tag("slow")
class RulesOnWebFluxTest extends RuleCases {
  @Override
  TestApp stack() {
    return TestApp.of(RuledApi.class, Setup.class, Handlers.class)
        .web(WebApplicationType.REACTIVE)
        .with(
            "NettyReactiveWebServer", "HttpHandler", "WebFlux", "ErrorWebFlux", "Codecs", "Jackson")
        // Where interfaces are preferred, a controller must still be proxied by its class.
        .properties(
            "spring.webflux.base-path=/shop", "spring.aop.auto=false", "server.shutdown=immediate");
  }

  @Test
  void aBlockingHandlerStillWorksAndGetsOneWarning() {
    assertRunsAgain("POST", "/v1/blocking", 200);
    assertThat(warnings("Handlers.blocking()"))
        .singleElement()
        .asString()
        .contains("return a Mono");
  }

  @Test
  void durableWithoutATransactionGetsOneWarning() {
    assertThat(warnings("Handlers.book()"))
        .singleElement()
        .asString()
        .contains("rules[6]", "durable");
  }

  static class Setup implements WebFluxConfigurer {
    @Override
    public void configurePathMatching(PathMatchConfigurer paths) {
      paths.addPathPrefix("/v1", RuledApi.Prefixed.class::equals);
    }

    @Bean
    RouterFunction<ServerResponse> routes() {
      HandlerFunction<ServerResponse> run = request -> ServerResponse.ok().bodyValue("run 0");
      return RouterFunctions.route()
          .path("/v1", v1 -> v1.POST("/functional", run).GET("/elsewhere", run))
          .POST("/elsewhere", run)
          .build();
    }
  }

  @RestController
  static class Handlers {
    @PostMapping("/v1/charges/set/{status}")
    public Mono<String> set(@PathVariable int status, ServerHttpResponse response) {
      response.setRawStatusCode(status);
      return RuledApi.run();
    }

    @PostMapping("/v1/blocking")
    public int blocking() {
      return RuledApi.RUNS.incrementAndGet();
    }

    @PostMapping("/ledger")
    public Mono<String> book() {
      return RuledApi.run();
    }
  }
}
