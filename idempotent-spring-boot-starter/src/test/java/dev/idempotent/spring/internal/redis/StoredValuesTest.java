package dev.idempotent.spring.internal.redis;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Keys and values of format 1, as users have them stored. Add cases; never change one. */
@Tag("server")
class StoredValuesTest {

  private static RedisServer redis;
  private static ConfigurableApplicationContext app;
  private static Orders orders;

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    app =
        TestApp.of(Orders.class)
            .withRedis(redis.host(), redis.port())
            .properties("idempotent.key-prefix=idem:")
            .start();
    orders = app.getBean(Orders.class);
  }

  @AfterAll
  static void stop() {
    app.close();
    redis.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1:R:8f3a5c7e9b1d2046:300000, request_in_progress",
    "1:D:8f3a5c7e9b1d2046, duplicate_request",
    "1:U:8f3a5c7e9b1d2046, outcome_unknown"
  })
  void eachStateIsRead(String value, String code) {
    redis.cli("SET", "idem:orders%3Aplace:42:A%3A1", value, "PX", "300000");

    assertRefused(code, () -> orders.place(42, "A:1"));
  }

  @Test
  void aHashedKeyIsFound() {
    redis.cli(
        "SET",
        "idem:orders%3Aplace:#eVTZmJ-R-s83diEckhBhO3FXltDjgFu3fjpKlNvIRQQ",
        "1:D:8f3a5c7e9b1d2046");

    assertRefused("duplicate_request", () -> orders.place(42, "x".repeat(200)));
  }

  @Test
  void aFingerprintedKeyIsFoundAndItsResultReplayed() {
    redis.cli(
        "SET",
        "idem:pay:TuFO1OadLEKZVzhsyLuousGVSzOI-Hx43Lhlua8JMog",
        "1:D:bbf038f3c90761b6:1:47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU:1JjICY5h2_AYd7_92fCHt4voY-DXU8Ax3Deix5ELuNY:1V\"paid before\"");

    assertThat(orders.pay(new Payment("A-1", 4200))).isEqualTo("paid before");
  }

  record Payment(String order, long cents) {}

  static class Orders {
    @Idempotent(name = "orders:place", key = "{#user, #no}")
    void place(long user, String no) {}

    @Idempotent(name = "pay", onDuplicate = OnDuplicate.REPLAY)
    String pay(Payment payment) {
      return "paid now";
    }
  }
}
