package dev.idempotent.spring.internal.redis;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
@Tag("server")
class RedisTroubleTest {

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final RedisServer redis =
      RedisServer.start("--appendonly", "yes", "--appendfsync", "always");
  private final TcpProxy proxy = TcpProxy.to(redis.host(), redis.port());
  private final AtomicInteger runs = new AtomicInteger();
  private final Runnable count = runs::incrementAndGet;
  private ConfigurableApplicationContext app;
  private Orders orders;

  @AfterEach
  void stop() {
    app.close();
    proxy.close();
    redis.close();
  }

  @Test
  void aClaimWhoseReplyIsLostAndThatIsSentAgainRuns() {
    start(proxy.port(), "20s");
    proxy.loseNextReply();

    orders.place("1", count);

    assertThat(runs).hasValue(1);
    assertThat(redis.cli("INFO", "commandstats")).containsPattern("cmdstat_set:calls=[23],");
  }

  @Test
  void aStoppedRedisRefusesCallsAndAllRecoversByItself() {
    start(redis.port(), "1s");
    redis.stop();

    IdempotencyException refusal =
        assertRefused("store_unavailable", () -> orders.place("1", count));
    assertThat(refusal.getStatus()).isEqualTo(503);
    assertThat(refusal.getRetryAfter()).isPositive();
    assertThat(runs).hasValue(0);

    redis.restart();
    awaitSuccess("1");
  }

  @Test
  void aFrozenRedisRefusesCallsAtOurTimeOutAndClaimsThatLandLateAreTakenBack() {
    start(redis.port(), "1s");
    redis.freeze();

    // Long enough for the silent connection to be replaced.
    for (String id : List.of("1", "2")) {
      assertThat(assertRefused("store_unavailable", () -> orders.place(id, count)))
          .hasRootCauseInstanceOf(TimeoutException.class);
    }
    redis.thaw();

    await()
        .atMost(PATIENCE)
        .until(() -> redis.cli("INFO", "commandstats").contains("cmdstat_del:"));
    await().atMost(PATIENCE).until(() -> redis.cli("DBSIZE").equals("0"));
    awaitSuccess("1");
  }

  @Test
  void whenRedisStopsDuringTheCallTheCallerGetsItsResultAndTheKeyCompletesLater() {
    start(redis.port(), "1s");

    assertThat(orders.leased("1", redis::stop)).isEqualTo("done");

    redis.restart();
    await().atMost(PATIENCE).until(() -> redis.cli("GET", "leased:1").startsWith("1:D:"));
  }

  @Test
  void whenRedisStopsDuringAFailingCallTheKeyIsReleasedLater() {
    start(redis.port(), "1s");

    assertThatThrownBy(
            () ->
                orders.place(
                    "1",
                    () -> {
                      redis.stop();
                      throw new IllegalStateException("out of stock");
                    }))
        .hasMessage("out of stock");

    redis.restart();
    awaitSuccess("1");
  }

  @Test
  void theApplicationStartsWithoutRedisAndAnOperationMayChooseToProceed(CapturedOutput log) {
    redis.stop();
    start(redis.port(), "1s", "idempotent.operations.leased.on-store-failure=proceed");

    orders.leased("1", count);
    orders.leased("1", count);

    assertThat(runs).hasValue(2);
    assertThat(log.getAll())
        .contains("The store does not answer", "Ran unguarded, since the store is down: leased:1");
    assertRefused("store_unavailable", () -> orders.place("1", count));
  }

  @Test
  void aLostKeyIsReportedAndStillRecordedAsDone(CapturedOutput log) {
    start(redis.port(), "20s");

    orders.leased("1", () -> redis.cli("FLUSHALL"));

    await().untilAsserted(() -> assertThat(log).contains("so a duplicate may run: leased:1"));
    assertThat(redis.cli("GET", "leased:1")).startsWith("1:D:");
  }

  private void start(int port, String timeout, String... properties) {
    app =
        TestApp.of(Orders.class)
            .withRedis(redis.host(), port)
            .properties("idempotent.key-prefix=", "idempotent.store-timeout=" + timeout)
            .properties(properties)
            .start();
    orders = app.getBean(Orders.class);
  }

  private void awaitSuccess(String id) {
    await().atMost(PATIENCE).until(() -> catchThrowable(() -> orders.place(id, count)) == null);
    assertThat(runs).hasValue(1);
  }

  static class Orders {
    @Idempotent(name = "place", key = "#id")
    void place(String id, Runnable work) {
      work.run();
    }

    @Idempotent(name = "leased", key = "#id", lease = "1m")
    String leased(String id, Runnable work) {
      work.run();
      return "done";
    }
  }
}
