package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.reactive.result.view.Rendering;
import org.springframework.web.reactive.result.view.View;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A WebFlux handler that says "this failed" by the status of its response or its view. */
@ExtendWith(NamedCases.class)
class ErrorStatusOnWebFluxTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.servingOnNetty(Handlers.class, EmptyPages.class);

  private static final List<String> HANDLERS = List.of("response", "exchange", "stream", "view");

  static Stream<Arguments> errors() {
    return Combinations.of(Apps.ON_WEBFLUX, HANDLERS, List.of(400, 503));
  }

  static Stream<Arguments> successes() {
    return Combinations.of(Apps.ON_WEBFLUX, HANDLERS);
  }

  @ParameterizedTest
  @MethodSource("errors")
  void anErrorStatusFreesTheKey(Front front, String handler, int status) {
    Submission request = Submission.to(app, front, "/" + handler + "/" + status);

    assertThat(request.send().statusCode()).isEqualTo(status);

    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  @ParameterizedTest
  @MethodSource("successes")
  void anyOtherStatusCompletesIt(Front front, String handler) {
    Submission request = Submission.to(app, front, "/" + handler + "/303");

    assertThat(request.send().statusCode()).isEqualTo(303);

    assertThat(request.fate()).isEqualTo(Fate.DONE);
  }

  /** Each answers with the status of its path at first, and with 200 if it runs again. */
  static class Handlers {

    @PostMapping("/response/{status}")
    public Mono<Void> response(
        @RequestParam String id, @PathVariable int status, ServerHttpResponse response) {
      return work(id, status)
          .doOnNext(response::setStatusCode)
          .then(Mono.defer(response::setComplete));
    }

    @PostMapping("/exchange/{status}")
    @ResponseBody
    public Mono<String> exchange(
        @RequestParam String id, @PathVariable int status, ServerWebExchange exchange) {
      return work(id, status)
          .doOnNext(exchange.getResponse()::setStatusCode)
          .thenReturn("answered");
    }

    @PostMapping("/stream/{status}")
    @ResponseBody
    public Flux<String> stream(
        @RequestParam String id, @PathVariable int status, ServerHttpResponse response) {
      return work(id, status).doOnNext(response::setStatusCode).thenMany(Flux.just("a", "b"));
    }

    @PostMapping("/view/{status}")
    public Mono<Rendering> view(@RequestParam String id, @PathVariable int status) {
      return work(id, status).map(code -> Rendering.view("page").status(code).build());
    }

    private static Mono<HttpStatusCode> work(String id, int status) {
      return Mono.fromSupplier(() -> HttpStatusCode.valueOf(Runs.next(id) == 1 ? status : 200));
    }
  }

  static class EmptyPages implements ViewResolver, View {
    @Override
    public Mono<View> resolveViewName(String name, Locale locale) {
      return Mono.just(this);
    }

    @Override
    public List<MediaType> getSupportedMediaTypes() {
      return List.of(MediaType.TEXT_HTML);
    }

    @Override
    public Mono<Void> render(Map<String, ?> model, MediaType type, ServerWebExchange exchange) {
      return exchange.getResponse().setComplete();
    }
  }
}
