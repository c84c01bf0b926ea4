package dev.idempotent.spring.internal.run;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.Part;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class AsyncSetupTest {

  @ParameterizedTest
  @CsvSource({
    "PlainFuture, return a CompletionStage",
    "Nested, return that result's value instead",
    "Durable, on the blocking method",
    "ReplayedStream, return a Mono<List<T>>",
    "SkippedValue, SKIP has no java.lang.String",
    "LazyArgument, take the value itself"
  })
  void whatCannotBeGuardedIsRefusedAtStartUp(String bean, String fix) throws Exception {
    assertRefused(WebApplicationType.NONE, bean, fix);
  }

  @ParameterizedTest
  @CsvSource({
    "BlockingHandler, return a Mono or Flux",
    "KeyedFuture, return a Mono or Flux",
    "KeyedDurable, on the blocking method",
    "KeyedParts, use @RequestPart",
    "Token, tokens need Spring MVC"
  })
  void whatWebFluxCannotDoIsRefusedAtStartUp(String bean, String fix) throws Exception {
    assertRefused(WebApplicationType.REACTIVE, bean, fix);
  }

  private static void assertRefused(WebApplicationType type, String bean, String fix)
      throws Exception {
    TestApp app =
        TestApp.of(Class.forName(AsyncSetupTest.class.getName() + "$" + bean))
            .withoutRedis()
            .properties("idempotent.store=memory")
            .web(type);
    if (type == WebApplicationType.REACTIVE) {
      app.with("NettyReactiveWebServer", "HttpHandler", "WebFlux", "Codecs");
    }
    assertThatThrownBy(app::start).hasMessageContainingAll(bean + ".work(", fix);
  }

  static class PlainFuture {
    @Idempotent
    public Future<String> work() {
      return new CompletableFuture<>();
    }
  }

  static class Nested {
    @Idempotent
    public Mono<ResponseEntity<Flux<String>>> work() {
      return Mono.empty();
    }
  }

  static class Durable {
    @Idempotent(name = "work", durable = true)
    public Mono<String> work() {
      return Mono.empty();
    }
  }

  static class ReplayedStream {
    @Idempotent(onDuplicate = OnDuplicate.REPLAY)
    public Flux<String> work() {
      return Flux.empty();
    }
  }

  static class SkippedValue {
    @Idempotent(onDuplicate = OnDuplicate.SKIP)
    public Mono<String> work() {
      return Mono.empty();
    }
  }

  static class LazyArgument {
    @Idempotent
    public Mono<String> work(Mono<String> order) {
      return order;
    }
  }

  @RestController
  static class BlockingHandler {
    @PostMapping("/")
    @NoRepeatSubmit
    public void work() {}
  }

  @RestController
  static class KeyedFuture {
    @PostMapping("/")
    @IdempotencyKey
    public CompletableFuture<String> work() {
      return new CompletableFuture<>();
    }
  }

  @RestController
  static class KeyedDurable {
    @PostMapping("/")
    @IdempotencyKey(name = "work", durable = true)
    public Mono<String> work() {
      return Mono.empty();
    }
  }

  @RestController
  static class KeyedParts {
    @PostMapping("/")
    @IdempotencyKey
    public Mono<Void> work(@RequestBody Flux<Part> parts) {
      return parts.then();
    }
  }

  @RestController
  static class Token {
    @PostMapping("/")
    @SubmitToken
    public Mono<String> work() {
      return Mono.empty();
    }
  }
}
