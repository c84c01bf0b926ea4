package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Bank.A;
import static dev.idempotent.spring.internal.submit.Bank.B;
import static dev.idempotent.spring.internal.submit.Bank.as;
import static dev.idempotent.spring.internal.submit.Bank.member;
import static dev.idempotent.spring.internal.submit.Bank.outcome;
import static dev.idempotent.spring.internal.submit.Bank.runs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.test.IdempotencyClock;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NoRepeatSubmitTest {

  private static final String PATH = "/api/accounts/1/transfers";

  private final String payee = UUID.randomUUID().toString();
  private final String json = "{\"payee\":\"" + payee + "\"}";

  @Test
  void ofTwentyClicksOnTwoInstancesOneRunsAndTheRestGetTheMessage() {
    List<CompletableFuture<HttpResponse<String>>> clicks =
        IntStream.range(0, 20)
            .mapToObj(i -> (i % 2 == 0 ? A : B).postAsync(PATH, json, as("ann")))
            .toList();

    assertThat(clicks.stream().map(CompletableFuture::join))
        .filteredOn(response -> response.statusCode() == 409)
        .hasSize(19)
        .allMatch(response -> member(response, "detail").equals("Already sent"));
    assertThat(runs(payee)).isOne();
  }

  @Test
  void anotherCallerTenantPathQueryOrBodyIsAnotherRequest() {
    A.post(PATH, json, as("ann"));

    assertThat(
            List.of(
                A.post(PATH, json, as("bob")),
                A.post(PATH, json, as("ann", "X-Tenant", "other")),
                A.post("/api/accounts/2/transfers", json, as("ann")),
                A.post(PATH + "?express=1", json, as("ann")),
                A.post(PATH, json.replace(payee, payee + "2"), as("ann"))))
        .allMatch(response -> response.statusCode() == 201);
  }

  @Test
  void reformattedJsonIsTheSameRequest() {
    A.post(PATH, json, as("ann"));

    assertThat(outcome(A.post(PATH, json.replace(":", " :\n "), as("ann"))))
        .isEqualTo("409 duplicate_request");
  }

  @Test
  void aFailedRequestCanBeSentAgainAtOnce() {
    for (String failing : List.of("crash" + payee, "poor" + payee)) {
      A.post(PATH, json.replace(payee, failing), as("ann"));
      B.post(PATH, json.replace(payee, failing), as("ann"));

      assertThat(runs(failing)).isEqualTo(2);
    }
  }

  @Test
  void byDefaultTheSameRequestRunsAgainAfterOneSecond() {
    try (var app = TestApp.of(Bank.Api.class).withMvc().withClock().start()) {
      Http http = new Http(TestApp.url(app));
      IdempotencyClock clock = app.getBean(IdempotencyClock.class);
      assertThat(outcome(http.post("/api/likes", json))).isEqualTo("200");

      clock.advance(Duration.ofMillis(999));
      assertThat(outcome(http.post("/api/likes", json))).isEqualTo("409 duplicate_request");

      clock.advance(Duration.ofMillis(1));
      assertThat(outcome(http.post("/api/likes", json))).isEqualTo("200");
      assertThat(runs("like")).isEqualTo(2);
    }
  }
}
