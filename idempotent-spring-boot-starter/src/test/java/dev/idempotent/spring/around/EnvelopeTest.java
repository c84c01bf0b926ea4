package dev.idempotent.spring.around;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.net.http.HttpResponse;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;
import reactor.core.publisher.Mono;

/** An application that answers everything with HTTP 200, its exceptions too. */
@Tag("slow")
class EnvelopeTest {

  @Nested
  class OnMvc extends Cases {
    @Override
    TestApp stack() {
      return TestApp.of(
              Orders.class,
              Blocking.class,
              Own.class,
              CatchAll.class,
              Strict.class,
              WrapAll.class,
              TopUpController.class)
          .withMvc();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/blocking/returns", "/blocking/throws"})
    void aBlockingHandlersFailureIsRetriedToo(String path) {
      assertEnvelope(post(path), 500);
      HttpResponse<String> success = post(path);

      assertEnvelope(success, 200);
      assertThat(post(path).body()).isEqualTo(success.body());
      assertEnvelope(new Http(url()).post(path, "{}", "Idempotency-Key", "another"), 409);
    }

    @Test
    void theGuidesRecipeAnswersAsItsTableSays() {
      assertEnvelope(post("/top-ups?no=1&cents=0"), 500);
      assertEnvelope(post("/top-ups?no=1&cents=100"), 200);
      assertEnvelope(post("/top-ups?no=1&cents=100"), 409);
    }

    @Test
    void whatAdviceHasWrappedIsReplayedAsItWas() {
      HttpResponse<String> first = post("/bare");

      assertThat(first.body()).startsWith("{\"code\":200,\"msg\":\"ok\",\"data\":\"");
      assertThat(post("/bare").body()).isEqualTo(first.body());
    }
  }

  @Nested
  class OnWebFlux extends Cases {
    @Override
    TestApp stack() {
      return TestApp.of(Orders.class, Own.class, CatchAll.class, Strict.class)
          .web(WebApplicationType.REACTIVE)
          .with("NettyReactiveWebServer", "HttpHandler", "WebFlux", "Codecs", "Jackson");
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    private ConfigurableApplicationContext app;

    abstract TestApp stack();

    @BeforeAll
    void start() {
      app = stack().properties("server.shutdown=immediate").start();
    }

    @AfterAll
    void stop() {
      app.close();
    }

    HttpResponse<String> post(String path) {
      return new Http(url()).post(path, "{}", "Idempotency-Key", path);
    }

    String url() {
      return TestApp.url(app);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/orders/returns", "/orders/throws"})
    void aFailureWithStatus200IsRetriedAndADuplicateIsRefusedInTheEnvelope(String path) {
      assertEnvelope(post(path), 500);
      assertEnvelope(post(path), 200);

      HttpResponse<String> duplicate = post(path);
      assertEnvelope(duplicate, 409);
      assertThat(duplicate.body()).contains("\"msg\":\"This request has already been processed.\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/payments/returns", "/payments/throws"})
    void onlyTheSuccessIsReplayed(String path) {
      assertEnvelope(post(path), 500);
      HttpResponse<String> success = post(path);

      assertEnvelope(success, 200);
      assertThat(post(path).body()).isEqualTo(success.body());
    }

    @Test
    void aResponseEntityChoosesTheStatusAndHeaders() {
      HttpResponse<String> response = new Http(url()).post("/payments/x", "{}");

      assertThat(response.statusCode()).isEqualTo(400);
      assertThat(response.headers().allValues("Error-Code")).containsExactly("key_missing");
      assertThat(response.body()).startsWith("{\"code\":400,");
    }

    @Test
    void aHandlerThatNamesOurTypeStillWins() {
      post("/own");

      assertEnvelope(post("/own"), 1001);
    }

    static void assertEnvelope(HttpResponse<String> response, int code) {
      assertThat(response.statusCode()).isEqualTo(200);
      assertThat(response.headers().firstValue("Content-Type")).hasValue("application/json");
      assertThat(response.body()).startsWith("{\"code\":" + code + ",");
    }
  }

  static class Strict extends Envelope {
    @Override
    public Object wrap(IdempotencyException refusal) {
      Object body = super.wrap(refusal);
      return refusal.getStatus() == 400
          ? ResponseEntity.badRequest().header("Error-Code", refusal.getCode()).body(body)
          : body;
    }
  }

  @RestController
  static class Orders {
    private final Set<String> tried = ConcurrentHashMap.newKeySet();

    @PostMapping("/orders/{how}")
    @Idempotent(key = "#how")
    Mono<Result<UUID>> order(@PathVariable String how) {
      return Mono.fromSupplier(() -> failAtFirst("order " + how));
    }

    @PostMapping("/payments/{how}")
    @IdempotencyKey
    Mono<Result<UUID>> pay(@PathVariable String how) {
      return Mono.just(failAtFirst("payment " + how));
    }

    @PostMapping("/bare")
    @IdempotencyKey
    Mono<UUID> bare() {
      return Mono.just(UUID.randomUUID());
    }

    Result<UUID> failAtFirst(String call) {
      if (!tried.add(call)) {
        return Result.ok(UUID.randomUUID());
      }
      if (call.endsWith("throws")) {
        throw new IllegalStateException("Out of stock");
      }
      return Result.fail(500, "Out of stock");
    }
  }

  @RestController
  static class Blocking {
    private final Orders work = new Orders();

    @PostMapping("/blocking/{how}")
    @IdempotencyKey
    @NoRepeatSubmit(ttl = 600)
    Result<UUID> submit(@PathVariable String how) {
      return work.failAtFirst(how);
    }
  }

  @RestController
  static class Own {
    @PostMapping("/own")
    @Idempotent(key = "'one'")
    Mono<Result<String>> own() {
      return Mono.just(Result.ok("done"));
    }

    @ExceptionHandler
    Result<Void> refused(IdempotencyException refusal) {
      return Result.fail(1001, refusal.getCode());
    }
  }

  @RestControllerAdvice
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class CatchAll {
    @ExceptionHandler
    Result<Void> any(Exception failure) {
      return Result.fail(500, failure.getMessage());
    }
  }

  /** It goes by the declared type, and so would wrap a refusal that passed it as a success. */
  @RestControllerAdvice
  static class WrapAll implements ResponseBodyAdvice<Object> {
    @Override
    public boolean supports(
        MethodParameter returned, Class<? extends HttpMessageConverter<?>> converter) {
      return !returned
          .getMethod()
          .getGenericReturnType()
          .getTypeName()
          .contains(Result.class.getName());
    }

    @Override
    public Object beforeBodyWrite(
        Object body,
        MethodParameter returned,
        MediaType type,
        Class<? extends HttpMessageConverter<?>> converter,
        ServerHttpRequest request,
        ServerHttpResponse response) {
      return Result.ok(body);
    }
  }
}
