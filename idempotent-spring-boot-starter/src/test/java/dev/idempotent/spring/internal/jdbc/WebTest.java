package dev.idempotent.spring.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The web annotations in an application that has a database and no Redis. */
class WebTest {

  @Nested
  @Tag("server")
  class OnPostgresql extends Cases {
    OnPostgresql() {
      super(Engine.POSTGRESQL);
    }
  }

  @Nested
  @Tag("server")
  class OnMariadb extends Cases {
    OnMariadb() {
      super(Engine.MARIADB);
    }
  }

  @Nested
  class OnH2 extends Cases {
    OnH2() {
      super(Engine.H2);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {

    private final ConfigurableApplicationContext app;
    private final JdbcTemplate sql;
    private final Http http;

    Cases(Engine engine) {
      app =
          engine
              .newDatabase()
              .app(Till.class)
              .withMvc()
              .withoutRedis()
              .properties("idempotent.store=jdbc")
              .start();
      sql = app.getBean(JdbcTemplate.class);
      sql.execute(Payments.TABLE);
      http = new Http(TestApp.url(app));
    }

    @AfterAll
    void stop() {
      app.close();
    }

    @Test
    void theResponseIsReplayedFromTheDurableRow() {
      HttpResponse<String> first = post("/charges/a", "5", "a");
      loseTheStoresKeys();
      HttpResponse<String> retry = post("/charges/a", "5", "a");
      loseTheStoresKeys();

      assertThat(retry.statusCode()).isEqualTo(201);
      assertThat(retry.body()).isEqualTo(first.body());
      assertThat(retry.headers().firstValue("Location")).contains("/charges/a");
      assertThat(retry.headers().firstValue("Idempotent-Replayed")).contains("true");
      assertThat(post("/charges/a", "6", "a").statusCode()).isEqualTo(422);
      assertThat(Payments.count(sql, "a")).isOne();
    }

    @Test
    void workThatCommittedWithoutAResponseDoesNotRunAgain() {
      assertThat(post("/broken/b", "5", "b").statusCode()).isEqualTo(500);

      assertThat(post("/broken/b", "5", "b").body()).contains("result_unavailable");
      assertThat(Payments.count(sql, "b")).isOne();
    }

    @Test
    void anErrorResponseLeavesNoRow() {
      assertThat(post("/charges/c", "-5", "c").statusCode()).isEqualTo(402);

      assertThat(post("/charges/c", "5", "c").statusCode()).isEqualTo(201);
    }

    @Test
    void stackedDurableAnnotationsEachKeepTheirOwnRow() {
      String first = post("/stacked/d", "5", "d").body();
      loseTheStoresKeys();

      assertThat(post("/stacked/d", "5", "d").body()).isEqualTo(first);
      assertThat(post("/stacked/d", "5", "e").body()).contains("duplicate_request");
      assertThat(post("/stacked/e", "5", "e").statusCode()).isEqualTo(200);
      assertThat(Payments.count(sql, "d")).isOne();
    }

    @Test
    void aRepeatedSubmitIsRefused() {
      assertThat(http.post("/comments", "1").statusCode()).isEqualTo(200);
      assertThat(http.post("/comments", "1").statusCode()).isEqualTo(409);
    }

    @Test
    void ofRacingSubmitsWithOneTokenOneRuns() {
      String token = http.post("/tokens", "").body();

      assertThat(atOnce("/checkout", "Submit-Token", token))
          .containsOnly(200, 409)
          .containsOnlyOnce(200);
    }

    @Test
    void aLaterCallOfABurstSupersedesTheEarlier() {
      // On a slow machine a burst may be no burst, so it is tried until one is.
      await()
          .atMost(Duration.ofSeconds(60))
          .untilAsserted(
              () -> assertThat(atOnce("/drafts")).containsOnly(200, 409).containsOnlyOnce(200));
    }

    private List<Integer> atOnce(String path, String... headers) {
      return Stream.generate(() -> http.postAsync(path, "1", headers)).limit(8).toList().stream()
          .map(CompletableFuture::join)
          .map(HttpResponse::statusCode)
          .toList();
    }

    private HttpResponse<String> post(String path, String json, String key) {
      return http.post(path, json, "Idempotency-Key", key);
    }

    private void loseTheStoresKeys() {
      assertThat(sql.update("DELETE FROM idempotent_key WHERE id LIKE 's:%'")).isPositive();
    }
  }

  @RestController
  static class Till {

    private final JdbcTemplate sql;
    private final SubmitTokens tokens;

    Till(JdbcTemplate sql, SubmitTokens tokens) {
      this.sql = sql;
      this.tokens = tokens;
    }

    @PostMapping("/charges/{ref}")
    @IdempotencyKey(name = "charge", durable = true)
    @Transactional
    public ResponseEntity<String> charge(@PathVariable String ref, @RequestBody int cents) {
      return cents < 0
          ? ResponseEntity.status(402).build()
          : ResponseEntity.created(URI.create("/charges/" + ref)).body(write(ref));
    }

    @PostMapping("/broken/{ref}")
    @IdempotencyKey(name = "broken", durable = true)
    @Transactional
    public String breakAfterCommit(@PathVariable String ref) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              throw new IllegalStateException("No response is made");
            }
          });
      return write(ref);
    }

    @PostMapping("/stacked/{ref}")
    @IdempotencyKey(name = "outer", durable = true)
    @Idempotent(name = "inner", key = "#ref", durable = true)
    @Transactional
    public String stacked(@PathVariable String ref) {
      return write(ref);
    }

    @PostMapping("/comments")
    @NoRepeatSubmit(ttl = 600)
    public void comment(@RequestBody int text) {}

    @PostMapping("/tokens")
    public String token() {
      return tokens.issue();
    }

    @PostMapping("/checkout")
    @SubmitToken
    public void checkOut() {}

    @PostMapping("/drafts")
    @Debounce
    public void saveDraft() {}

    private String write(String ref) {
      sql.update("INSERT INTO payment VALUES (?)", ref);
      return UUID.randomUUID().toString();
    }
  }
}
