package dev.idempotent.spring.internal.http.problem;

import static dev.idempotent.spring.testing.TestApp.url;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.net.http.HttpResponse;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ErrorResponseTest {

  private static final Gate GATE = new Gate();
  private static ConfigurableApplicationContext app;
  private static Http http;

  private final String order = "{\"no\":\"" + UUID.randomUUID() + "\"}";

  @BeforeAll
  static void start() {
    app =
        TestApp.of(Orders.class, Invoices.class, Refunds.class, CatchAll.class, InvoiceAdvice.class)
            .withMvc()
            .properties(
                "spring.messages.basename=test-messages",
                // Without these, the machine's own language decides.
                "spring.messages.fallback-to-system-locale=false",
                "spring.web.locale=en")
            .start();
    http = new Http(url(app));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aDuplicateIsAProblemWithStatus409EvenBesideACatchAllAdvice() {
    HttpResponse<String> duplicate = twice("/orders");

    assertThat(duplicate.statusCode()).isEqualTo(409);
    assertThat(duplicate.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(duplicate.headers().firstValue("Retry-After")).isEmpty();
    assertThat(json(duplicate))
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    """
                {"type": "about:blank", "title": "Conflict", "status": 409, "instance": "/orders",
                 "detail": "This request has already been processed.", "code": "duplicate_request"}"""));
  }

  @Test
  void aDuplicateOfARunningCallIsToldWhenToRetry() {
    CompletableFuture<HttpResponse<String>> first = http.postAsync("/slow", order);
    GATE.awaitArrival();

    HttpResponse<String> duplicate = http.post("/slow", order);
    GATE.open();

    assertThat(duplicate.statusCode()).isEqualTo(409);
    assertThat(duplicate.headers().firstValue("Retry-After")).hasValue("1");
    assertThat(json(duplicate).get("code").asString()).isEqualTo("request_in_progress");
    assertThat(first.join().statusCode()).isEqualTo(200);
  }

  @Test
  void aMissingKeyIs400AndNamesTheExpression() {
    HttpResponse<String> response = http.post("/orders", "{}");

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(json(response).get("code").asString()).isEqualTo("key_missing");
    assertThat(json(response).get("detail").asString()).contains("#order.no");
  }

  @ParameterizedTest
  @CsvSource({
    "/orders, zh-CN, 该请求已处理，请勿重复提交。",
    "/orders, fr, This request has already been processed.",
    "/orders, de, Schon erledigt.",
    "/literal, zh-CN, 'Say \"once\" {0}'",
    "/coded, en, You have ordered this already."
  })
  void theDetailIsInTheCallersLanguageOrTheApplicationsWords(
      String path, String language, String detail) {
    assertThat(json(twice(path, "Accept-Language", language)).get("detail").asString())
        .isEqualTo(detail);
  }

  @Test
  void aBrowserGetsTheErrorPageWithTheSameStatus() {
    HttpResponse<String> duplicate =
        twice("/orders", "Accept", "text/html,application/xhtml+xml,*/*;q=0.8");

    assertThat(duplicate.statusCode()).isEqualTo(409);
    assertThat(duplicate.body()).contains("<html>", "This request has already been processed.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"application/xml", "text/plain", "application/json, text/html;q=0.5", "nonsense"})
  void anyOtherClientGetsTheProblem(String accept) {
    assertThat(json(twice("/orders", "Accept", accept)).get("status").asInt()).isEqualTo(409);
  }

  @Test
  void theApplicationsHandlerForOurTypeWinsOverItsCatchAllWithoutAnOrder() {
    assertThat(twice("/invoices").body()).isEqualTo("advice: duplicate_request");
    assertThat(twice("/refunds").body()).isEqualTo("controller: duplicate_request");
    assertThat(http.post("/invoices", "{}").statusCode()).isEqualTo(400);
  }

  @Test
  void otherExceptionsStillReachTheCatchAll() {
    assertThat(http.post("/broken", order).body()).isEqualTo("caught: out of stock");
  }

  private HttpResponse<String> twice(String path, String... headers) {
    assertThat(http.post(path, order).statusCode()).isEqualTo(200);
    return http.post(path, order, headers);
  }

  private static JsonNode json(HttpResponse<String> response) {
    return JsonMapper.shared().readTree(response.body());
  }

  record Purchase(String no) {}

  @RestController
  static class Orders {
    @PostMapping("/orders")
    @Idempotent(key = "#order.no")
    void place(@RequestBody Purchase order) {}

    @PostMapping("/slow")
    @Idempotent(key = "#order.no")
    void slow(@RequestBody Purchase order) {
      GATE.pass();
    }

    @PostMapping("/literal")
    @Idempotent(key = "#order.no", message = "Say \"once\" {0}")
    void literal(@RequestBody Purchase order) {}

    @PostMapping("/coded")
    @Idempotent(key = "#order.no", message = "{order.duplicate}")
    void coded(@RequestBody Purchase order) {}

    @PostMapping("/broken")
    @Idempotent(key = "#order.no")
    void broken(@RequestBody Purchase order) {
      throw new IllegalStateException("out of stock");
    }
  }

  @RestController
  static class Invoices {
    @PostMapping("/invoices")
    @Idempotent(key = "#order.no")
    void send(@RequestBody Purchase order) {}
  }

  @RestController
  static class Refunds {
    @PostMapping("/refunds")
    @Idempotent(key = "#order.no")
    void refund(@RequestBody Purchase order) {}

    @ExceptionHandler
    String refused(IdempotencyException error) {
      return "controller: " + error.getCode();
    }
  }

  @RestControllerAdvice
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class CatchAll {
    @ExceptionHandler
    String any(Exception failure) {
      return "caught: " + failure.getMessage();
    }
  }

  @RestControllerAdvice(assignableTypes = Invoices.class)
  static class InvoiceAdvice {
    @ExceptionHandler
    String duplicate(DuplicateRequestException error) {
      return "advice: " + error.getCode();
    }
  }
}
