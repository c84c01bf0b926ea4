package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Bank.A;
import static dev.idempotent.spring.internal.submit.Bank.B;
import static dev.idempotent.spring.internal.submit.Bank.as;
import static dev.idempotent.spring.internal.submit.Bank.member;
import static dev.idempotent.spring.internal.submit.Bank.outcome;
import static dev.idempotent.spring.internal.submit.Bank.redis;
import static dev.idempotent.spring.internal.submit.Bank.runs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** All five annotations on one handler, and the same on handlers whose work ends later. */
class StackingTest {

  private final String no = UUID.randomUUID().toString();

  @ParameterizedTest
  @ValueSource(strings = {"plain", "future", "callable", "mono"})
  void theOutermostAnnotationThatObjectsAnswers(String kind) {
    String token = token();
    HttpResponse<String> first = post(kind, "k1", token, order("draft", no));

    HttpResponse<String> retry = post(kind, "k1", token, order("draft", no));
    assertThat(outcome(first)).isEqualTo("200");
    assertThat(retry.body()).isEqualTo(first.body());
    assertThat(retry.headers().firstValue("Idempotent-Replayed")).hasValue("true");

    assertThat(detail(post(kind, null, null, order("draft", no)))).contains("identifies it");
    assertThat(detail(post(kind, "k2", null, order("draft", no)))).contains("submit token");
    assertThat(detail(post(kind, "k2", token, order("draft", no)))).contains("already been");

    // From here on one key and one token do for all, since each refusal frees them again.
    String fresh = token();
    assertThat(detail(post(kind, "k2", fresh, order("draft", no)))).isEqualTo("repeat");
    assertThat(detail(post(kind, "k2", fresh, order("", "")))).contains("#order.draft");
    assertThat(detail(post(kind, "k2", fresh, order("other", no)))).isEqualTo("ordered");
    assertThat(outcome(post(kind, "k2", fresh, order("other", no + "2")))).isEqualTo("200");
    assertThat(runs(no)).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"future", "callable", "mono"})
  void workThatFailsLaterFreesEveryKey(String kind) {
    String token = token();

    for (int i = 0; i < 2; i++) {
      assertThat(post(kind, "k1", token, order("draft", "crash" + no)).statusCode()).isEqualTo(500);
    }

    assertThat(runs("crash" + no)).isEqualTo(2);
  }

  @Test
  @Tag("server")
  void eachHasANamespaceOfItsOwn() {
    Bank.loseData();
    post("plain", "k1", token(), order("draft", no));
    String method = Orders.class.getName() + ".plain";

    List<String> keys =
        redis()
            .cli("EVAL", "return table.concat(redis.call('KEYS', 'bank:main:*'), '\\n')", "0")
            .lines()
            .toList();

    assertThat(keys.stream().map(key -> key.split(":", -1)[2]))
        .contains("submit-token", "no-repeat-submit." + method, "debounce." + method, method)
        .doesNotHaveDuplicates()
        .hasSize(5);
  }

  private HttpResponse<String> post(String kind, String key, String token, String json) {
    String[] headers =
        key == null
            ? as("ann")
            : as("ann", "Idempotency-Key", key + no, "Submit-Token", token == null ? "" : token);
    return A.post("/api/orders/" + kind, json, headers);
  }

  private static String token() {
    return member(B.post("/idempotent/tokens", "", as("ann")), "token");
  }

  private static String order(String draft, String no) {
    return "{\"draft\":\"" + draft + "\",\"no\":\"" + no + "\"}";
  }

  private static String detail(HttpResponse<String> response) {
    return member(response, "detail");
  }

  /** Written innermost first, which must not matter. */
  @Idempotent(key = "#order.no", message = "ordered")
  @Debounce(key = "#order.draft", window = "1ms")
  @NoRepeatSubmit(ttl = 300, message = "repeat")
  @SubmitToken
  @IdempotencyKey
  @Retention(RetentionPolicy.RUNTIME)
  @interface AllFive {}

  record Order(String draft, String no) {}

  @RestController
  @RequestMapping("/api/orders")
  static class Orders {
    @AllFive
    @PostMapping("/plain")
    Order plain(@RequestBody Order order) {
      return place(order);
    }

    @AllFive
    @PostMapping("/future")
    CompletableFuture<Order> future(@RequestBody Order order) {
      return CompletableFuture.supplyAsync(() -> place(order));
    }

    @AllFive
    @PostMapping("/callable")
    Callable<Order> callable(@RequestBody Order order) {
      return () -> place(order);
    }

    /** A Mono cannot be debounced, so here the innermost key has the draft in it. */
    @Idempotent(key = "#order.draft.isEmpty() ? null : #order.no", message = "ordered")
    @NoRepeatSubmit(ttl = 300, message = "repeat")
    @SubmitToken
    @IdempotencyKey
    @PostMapping("/mono")
    Mono<Order> mono(@RequestBody Order order) {
      return Mono.fromCallable(() -> place(order));
    }

    private static Order place(Order order) {
      Bank.RUNS.add(order.no());
      if (order.no().startsWith("crash")) {
        throw new IllegalStateException("The warehouse is down");
      }
      return new Order(UUID.randomUUID().toString(), order.no());
    }
  }
}
