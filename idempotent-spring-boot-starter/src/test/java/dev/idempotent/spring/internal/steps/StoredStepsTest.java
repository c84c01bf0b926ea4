package dev.idempotent.spring.internal.steps;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;

/** What becomes of steps in the tables: encryption, expiry, and what an operator does. */
@Tag("server")
@ExtendWith(OutputCaptureExtension.class)
class StoredStepsTest {
  private final Provider provider = new Provider();
  private final String prefix = UUID.randomUUID() + ":";
  private ConfigurableApplicationContext app;
  private Checkout checkout;
  private JdbcTemplate sql;

  @AfterEach
  void stop() {
    app.close();
    provider.close();
  }

  @Test
  void stepsAreEncryptedAndAMissingKeyRepeatsNothing(CapturedOutput log) {
    Engine.Db db = Engine.H2.newDatabase();
    start(db.app(Checkout.class).properties(key("k1"), "idempotent.encryption.current=k1"));
    Checkout.cutAt("before close", () -> checkout.pay("secret", 5));
    Checkout.cutAt("before close", () -> checkout.pay("swapped", 5));
    sql.update(
        "UPDATE idempotent_step SET result = (SELECT result FROM idempotent_step WHERE operation_id = ?1 AND name = 'open') WHERE operation_id = ?1 AND name = 'charge'",
        "o:" + Hash.of(prefix + "pay:swapped"));
    assertRefused("result_unavailable", () -> checkout.pay("swapped", 5));

    start(db.app(Checkout.class).properties(key("k2"), "idempotent.encryption.current=k2"));
    assertRefused("result_unavailable", () -> checkout.pay("secret", 5));
    assertThat(log).contains("k1");

    start(
        db.app(Checkout.class)
            .properties(key("k1"), key("k2"), "idempotent.encryption.current=k2"));
    String charge = checkout.pay("secret", 5).charge();
    Checkout.assertPaidOnce(sql, provider, "secret");
    assertThat(stored())
        .isNotEmpty()
        .noneMatch(bytes -> bytes.contains("secret") || bytes.contains(charge));
    assertThat(log).doesNotContain(charge);
  }

  @Test
  void aBlocksResultIsEncryptedToo() {
    start(
        Engine.H2
            .newDatabase()
            .app(Checkout.class)
            .properties(key("k1"), "idempotent.encryption.current=k1"));
    IdempotentOperation quote = app.getBean(Idempotency.class).operation("quote");
    quote.replay("q", String.class, () -> "secret");

    assertThat(TestApp.settledStore(app).find(prefix + "quote:q").join().orElseThrow().result())
        .asString(UTF_8)
        .contains(":E1k1:")
        .doesNotContain("secret");
    assertThat(quote.replay("q", String.class, () -> "other")).isEqualTo("secret");
  }

  @ParameterizedTest
  @EnumSource
  void anOperatorListsSettlesAndErases(Engine engine) {
    start(
        engine
            .newDatabase()
            .app(Checkout.class)
            .withMvc()
            .with("Endpoint", "WebEndpoint", "ManagementContext", "JacksonEndpoint")
            .properties(
                "management.endpoints.web.exposure.include=idempotent",
                "management.endpoint.idempotent.access=unrestricted"));
    RestClient endpoint = RestClient.create(TestApp.url(app) + "/actuator/idempotent");
    List<String> keys = IntStream.range(0, 120).mapToObj(i -> prefix + "pay:p" + i).toList();
    IntStream.range(0, 120)
        .forEach(i -> Checkout.cutAt("before charge", () -> checkout.pay("p" + i, 5)));
    sql.update("UPDATE idempotent_operation SET due_at = 7");
    String charge = checkout.pay("paid", 5).charge();

    Page first = endpoint.get().uri("/keys?state=unfinished").retrieve().body(Page.class);
    Page second =
        endpoint
            .get()
            .uri("/keys?state=unfinished&cursor={next}", first.next)
            .retrieve()
            .body(Page.class);
    assertThat(Stream.concat(first.keys.stream(), second.keys.stream()).map(Listed::key))
        .containsExactlyInAnyOrderElementsOf(keys);

    String key = keys.get(0);
    assertThat(endpoint.get().uri("/keys?key={key}", key).retrieve().body(String.class))
        .contains("\"unfinished\"");
    for (String section : List.of("keys", "results")) {
      assertThatThrownBy(
              () ->
                  endpoint
                      .delete()
                      .uri("/" + section + "?key={key}", key)
                      .retrieve()
                      .toBodilessEntity())
          .hasMessageStartingWith("400");
    }
    endpoint
        .post()
        .uri("/keys")
        .body(Map.of("key", key, "state", "done"))
        .retrieve()
        .toBodilessEntity();
    assertRefused("result_unavailable", () -> checkout.pay("p0", 5));
    endpoint.delete().uri("/keys?force=true&key={key}", keys.get(1)).retrieve().toBodilessEntity();
    assertThat(Checkout.unfinished(sql)).isEqualTo(118);

    assertThat(stored()).anyMatch(bytes -> bytes.contains(charge));
    endpoint.delete().uri("/results?key={key}", prefix + "pay:paid").retrieve().toBodilessEntity();
    assertThat(stored()).noneMatch(bytes -> bytes.contains(charge));
    TestApp.store(app).remove(prefix + "pay:paid").join();
    assertRefused("result_unavailable", () -> checkout.pay("paid", 5));
    Checkout.assertPaidOnce(sql, provider, "paid");
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource
  void theSweepDropsResultsThenRowsButNeverAnUnfinishedOperation(Engine engine) {
    start(
        engine
            .newDatabase()
            .app(Checkout.class)
            .properties("idempotent.jdbc.result-retention=1ms"));
    Checkout.cutAt("before close", () -> checkout.pay("unfinished", 5));
    String charge = checkout.pay("kept", 5).charge();
    checkout.pay("expired", 5);
    sql.update(
        "UPDATE idempotent_operation SET expires_at = 0, due_at = 0 WHERE key_text <> ?",
        prefix + "pay:kept");

    await()
        .atMost(Duration.ofSeconds(90))
        .until(() -> stored().stream().noneMatch(bytes -> bytes.contains(charge)));

    assertThat(sql.queryForList("SELECT key_text FROM idempotent_operation", String.class))
        .containsExactlyInAnyOrder(prefix + "pay:kept", prefix + "pay:unfinished");
    assertThat(sql.queryForObject("SELECT COUNT(*) FROM idempotent_step", Integer.class))
        .isEqualTo(5);
    checkout.pay("unfinished", 5);
    Checkout.assertPaidOnce(sql, provider, "unfinished");
  }

  @Test
  void expiryDoesNotWaitForTheSweep() {
    start(
        Engine.H2
            .newDatabase()
            .app(Checkout.class)
            .properties("idempotent.jdbc.result-retention=1ms"));
    checkout.pay("p", 5);
    TestApp.store(app).remove(prefix + "pay:p").join();
    long kept = sql.queryForObject("SELECT due_at FROM idempotent_operation", Long.class);
    await().until(() -> System.currentTimeMillis() > kept);
    assertRefused("result_unavailable", () -> checkout.pay("p", 5));

    sql.update("UPDATE idempotent_operation SET expires_at = 0, due_at = 0");
    TestApp.store(app).remove(prefix + "pay:p").join();
    checkout.pay("p", 6);
    assertThat(sql.queryForList("SELECT cents FROM opened", Integer.class)).containsExactly(5, 6);
  }

  record Page(List<Listed> keys, String next) {}

  record Listed(String key) {}

  private void start(TestApp setup) {
    if (app != null) {
      app.close();
    }
    app = setup.properties(provider.property(), "idempotent.key-prefix=" + prefix).start();
    checkout = app.getBean(Checkout.class);
    sql = app.getBean(JdbcTemplate.class);
  }

  private static String key(String id) {
    return "idempotent.encryption.keys."
        + id
        + "="
        + Base64.getEncoder().encodeToString(id.repeat(16).getBytes(UTF_8));
  }

  private List<String> stored() {
    return sql.query(
        "SELECT result FROM idempotent_step UNION ALL SELECT receipt FROM idempotent_operation",
        (row, i) -> new String(row.getBytes(1), UTF_8));
  }
}
