package dev.idempotent.spring.internal.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentCall;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKeyInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.springframework.core.env.Environment;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;

/** The payment of three steps. Its tables have no unique index, so a repeated step shows. */
class Checkout {
  private final JdbcTemplate sql;
  private final RestClient provider;

  Checkout(JdbcTemplate sql, Environment settings) {
    this.sql = sql;
    this.provider =
        RestClient.builder()
            .baseUrl(settings.getRequiredProperty("provider.url"))
            .requestFactory(new SimpleClientHttpRequestFactory())
            .requestInterceptor(new IdempotencyKeyInterceptor())
            .build();
    sql.execute("CREATE TABLE IF NOT EXISTS opened (payment VARCHAR(80), cents INT)");
    sql.execute("CREATE TABLE IF NOT EXISTS closed (payment VARCHAR(80), charge VARCHAR(80))");
  }

  record Receipt(String charge, UUID number) {}

  @Idempotent(name = "pay", key = "#payment", resumable = true, onDuplicate = OnDuplicate.REPLAY)
  public Receipt pay(String payment, int cents) {
    return run(payment, cents);
  }

  /** The same, under whichever guard its caller has. */
  public Receipt run(String payment, int cents) {
    IdempotentCall call = IdempotentCall.current();
    Cuts.reach("before open");
    return finish(
        call,
        call.step(
            "open",
            String.class,
            () -> {
              sql.update("INSERT INTO opened VALUES (?, ?)", payment, cents);
              return payment;
            }));
  }

  public Receipt finish(IdempotentCall call, String payment) {
    Cuts.reach("before charge");
    String charge =
        call.remoteStep(
            "charge",
            String.class,
            key -> {
              Cuts.reach("before the provider");
              String id =
                  provider
                      .post()
                      .uri("/charges")
                      .body(payment)
                      .retrieve()
                      .toBodilessEntity()
                      .getHeaders()
                      .getFirst("Charge-Id");
              Cuts.reach("after the provider");
              return id;
            });
    Cuts.reach("before close");
    Receipt receipt =
        call.step(
            "close",
            Receipt.class,
            () -> {
              sql.update("INSERT INTO closed VALUES (?, ?)", payment, charge);
              return new Receipt(charge, UUID.randomUUID());
            });
    Cuts.reach("after close");
    return receipt;
  }

  /** Pays until the payment throws at the point of this name. */
  static void cutAt(String point, Callable<?> payment) {
    assertThatThrownBy(
            () ->
                Cuts.watching(
                    reached -> {
                      if (reached.equals(point)) {
                        Cuts.fail();
                      }
                    },
                    payment))
        .isInstanceOf(Cuts.Cut.class);
  }

  /** As a client would: again, for as long as the answer carries a Retry-After. */
  static <T> T retry(Callable<T> payment) {
    return await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptionsMatching(
            failure ->
                failure instanceof IdempotencyException refusal && refusal.getRetryAfter() != null)
        .until(payment, Objects::nonNull);
  }

  static void assertPaidOnce(JdbcTemplate sql, Provider provider, String payment) {
    assertThat(provider.chargesOf(payment)).as("charges of " + payment).isOne();
    for (String table : List.of("opened", "closed")) {
      assertThat(
              sql.queryForObject(
                  "SELECT COUNT(*) FROM " + table + " WHERE payment = ?", Integer.class, payment))
          .as(table + " " + payment)
          .isOne();
    }
  }

  static int unfinished(JdbcTemplate sql) {
    return sql.queryForObject(
        "SELECT COUNT(*) FROM idempotent_operation WHERE state = 'U'", Integer.class);
  }
}
